// Make a worker process say why and where it ends early.
#pragma once
#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>

#include <sys/resource.h>
#include <sys/time.h>

#include "inference.h"
#include "stack.h"

extern "C" void __asan_init() __attribute__((weak));

namespace driver {
// It lies in memory that the supervisor shares.
struct CrashReport {
    bool is_hang = false;
    char reason[256] = "";
    Stack stack;
};

inline CrashReport* crash_report = nullptr;

[[noreturn]] inline void ReportCrash(const char* reason, const char* detail = "")
{
    snprintf(crash_report->reason, sizeof crash_report->reason, "%s%s", reason, detail);
    crash_report->stack.Record();
    _exit(EXIT_FAILURE);
}

inline const char* ReasonForAccess(const void* address)
{
    constexpr uintptr_t kNearNull = 1 << 16;
    if (tensor_values.IsGuard(address)) {
        return "reads past the end of an input's values";
    }
    if (attribute_values.IsGuard(address)) {
        return "reads past the end of an attribute";
    }
    return reinterpret_cast<uintptr_t>(address) < kNearNull ? "uses a null pointer" : "uses an invalid address";
}

inline void OnSignal(int number, siginfo_t* info, void*)
{
    crash_report->stack.SetHandlerReturn(__builtin_return_address(0));
    switch (number) {
        case SIGPROF:
            crash_report->is_hang = true;
            ReportCrash("");
        case SIGSEGV:
        case SIGBUS:
            // The kernel gives no address for one that no memory could have.
            ReportCrash(info->si_code == SI_KERNEL ? "uses an invalid address" : ReasonForAccess(info->si_addr));
        case SIGFPE:
            ReportCrash("divides by zero");
        case SIGABRT:
            ReportCrash("aborts");
        default:
            ReportCrash("reaches code with undefined behaviour, such as the end of a function without `return`");
    }
}

inline void OnTerminate()
{
    try {
        if (std::current_exception()) {
            throw;
        }
        ReportCrash("aborts");
    } catch (const std::bad_alloc&) {
        ReportCrash("runs out of memory");
    } catch (const std::exception& error) {
        ReportCrash("throws an exception: ", error.what());
    } catch (...) {
        ReportCrash("throws an exception");
    }
}

inline void ReportCrashesTo(CrashReport& report)
{
    crash_report = &report;
    static char handler_stack[1 << 16]; // endless recursion leaves no room on the usual one
    stack_t alternative = {};
    alternative.ss_sp = handler_stack;
    alternative.ss_size = sizeof handler_stack;
    sigaltstack(&alternative, nullptr);

    struct sigaction action = {};
    action.sa_sigaction = OnSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigfillset(&action.sa_mask);
    for (const int number : {SIGPROF, SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGTRAP}) {
        sigaction(number, &action, nullptr);
    }
    std::set_terminate(OnTerminate);
    atexit([] { ReportCrash("calls `exit`"); });

    const rlimit no_core_file = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core_file);
    if (__asan_init == nullptr) { // the address sanitizer reserves terabytes
        const rlimit memory = {1 << 30, 1 << 30};
        setrlimit(RLIMIT_AS, &memory);
    }
}

// The limit is on CPU time, so that a busy machine does not make a call look like a hang.
inline void LimitTime(double seconds)
{
    itimerval timer = {};
    timer.it_value.tv_sec = static_cast<time_t>(seconds);
    timer.it_value.tv_usec = static_cast<suseconds_t>((seconds - timer.it_value.tv_sec) * 1e6);
    setitimer(ITIMER_PROF, &timer, nullptr);
}
} // namespace driver
