// The next daily roll of a log must come after the start of today. The argument
// names an installed pino-roll.
const { parseFrequency } = require(`${process.argv[2]}/lib/utils`);

const { start, next } = parseFrequency("daily");
if (next <= start) {
  console.log(`today began at ${new Date(start)}, and the next roll is at ${new Date(next)}`);
  process.exit(1);
}
