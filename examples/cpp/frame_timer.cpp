#include "frame_timer.h"

namespace {

const LONG toleranceMs = 100;

DWORD_PTR lowestAllowedCore() {
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed == 0 ? 1 : allowed & (~allowed + 1);
}

// Multiplies as unsigned, so that an overflow wraps on every compiler.
LONGLONG scale(LONGLONG value, LONGLONG times, LONGLONG over) {
    return static_cast<LONGLONG>(static_cast<ULONGLONG>(value) * static_cast<ULONGLONG>(times)) / over;
}

} // namespace

FrameTimer::FrameTimer() : core_(lowestAllowedCore()) { reset(); }

void FrameTimer::reset() {
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    frequency_ = frequency.QuadPart;
    startCount_ = readCounter();
    startTick_ = GetTickCount();
    startCpu_ = std::clock();
    previousCounts_ = 0;
}

DWORD FrameTimer::microseconds() {
    LONGLONG counts = readCounter() - startCount_;

    const DWORD counterMs = static_cast<DWORD>(scale(counts, 1000, frequency_));
    const LONG aheadMs = static_cast<LONG>(counterMs - (GetTickCount() - startTick_));
    if (aheadMs < -toleranceMs || aheadMs > toleranceMs) {
        const LONGLONG ahead = scale(aheadMs, frequency_, 1000);
        const LONGLONG sincePrevious = counts - previousCounts_;
        const LONGLONG correction = ahead < sincePrevious ? ahead : sincePrevious;
        startCount_ += correction;
        counts -= correction;
    }
    previousCounts_ = counts;
    return static_cast<DWORD>(scale(counts, 1000000, frequency_));
}

double FrameTimer::cpuSeconds() const {
    return static_cast<double>(std::clock() - startCpu_) / CLOCKS_PER_SEC;
}

LONGLONG FrameTimer::readCounter() const {
    const DWORD_PTR previous = SetThreadAffinityMask(GetCurrentThread(), core_);
    LARGE_INTEGER counter;
    QueryPerformanceCounter(&counter);
    if (previous != 0) SetThreadAffinityMask(GetCurrentThread(), previous);
    return counter.QuadPart;
}
