// Serves FrameTimer to tickproof. From the root of the repository:
//
//     c++ -O2 -include include/tickproof.h -Iinclude -Iexamples/cpp/stub examples/cpp/*.cpp -o frame-timer
//     tickproof verify --exec ./frame-timer --properties monotonic,bounded
#define TICKPROOF_IMPLEMENTATION
#include "tickproof.h"

#include "frame_timer.h"

// The bound is the 100 ms that the timer lets pass, 1 ms of rounding, and one step of the tick.
const char tickproof_handshake[] = "resolution=1us bits=32 bound=101ms steps=1";

int main() {
    FrameTimer timer;
    for (;;) {
        if (tickproof_next() == TICKPROOF_RESET) {
            timer.reset();
        } else {
            tickproof_answer(timer.microseconds());
        }
    }
}
