// A timer of the kind found in many game engines. It is plain Windows code, and
// knows nothing of tickproof.
#pragma once

#include <windows.h>

#include <ctime>

// FrameTimer follows the rule of Ogre 1.7: read the performance counter on one
// core, and move the starting point when it strays 100 ms from the tick count.
class FrameTimer {
public:
    FrameTimer();

    void reset();
    DWORD microseconds(); // wraps after 71.6 minutes
    double cpuSeconds() const;

private:
    LONGLONG readCounter() const;

    DWORD_PTR core_;
    LONGLONG frequency_;
    LONGLONG startCount_;
    LONGLONG previousCounts_;
    DWORD startTick_;
    std::clock_t startCpu_;
};
