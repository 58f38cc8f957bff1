// A day of waits of a minute.
let minutes = 0;
const timer = setInterval(() => ++minutes === 1440 && clearInterval(timer), 60000);
