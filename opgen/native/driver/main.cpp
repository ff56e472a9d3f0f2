// The program that a user's inference is linked into. opgen/native/session.py starts it as: PROGRAM SOCKET SECONDS
//
// It sends a line of JSON with the registrations, and then one for each call that it gets. This process only
// supervises. Each batch of calls runs in a forked worker, and after a crash a new worker goes on with the next call.
#include <algorithm>
#include <cerrno>

#include <poll.h>
#include <sys/wait.h>

#include "crashes.h"
#include "inference.h"

namespace driver {
namespace {
// A function that hangs on one call often does so on hundreds, so later calls get this part of the time.
constexpr double kShareAfterHang = 0.04;
// A call that waits uses no CPU. It may take this many times its limit on the clock, and at least a second.
constexpr double kClockFactor = 10;

// What a worker shares with the supervisor.
struct Progress {
    size_t answered = 0;
    bool asked_for_chip = false;
    CrashReport crash;
};

class Supervisor {
public:
    Supervisor(int channel, double seconds)
        : channel_(channel),
          first_limit_(seconds),
          limit_(seconds),
          progress_(*new (mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
                        Progress)
    {}

    [[noreturn]] void Serve()
    {
        Send(DescribeRegistrations());
        RequestReader reader(channel_);
        while (true) {
            Batch batch;
            reader.Read(batch);
            Answer(batch);
        }
    }

private:
    void Answer(const Batch& batch)
    {
        progress_.answered = 0;
        while (progress_.answered < batch.calls.size()) {
            const size_t first = progress_.answered;
            const int status = RunWorker(batch);
            if (progress_.answered == batch.calls.size()) {
                return;
            }
            // An earlier call may have damaged the worker's memory. A crash counts only if it happens in a new one.
            if (progress_.answered == first || progress_.crash.is_hang) {
                Reply(DescribeCrash(status));
            }
            if (progress_.crash.is_hang) {
                limit_ = first_limit_ * kShareAfterHang;
            }
        }
    }

    // Returns the worker's wait status.
    int RunWorker(const Batch& batch)
    {
        progress_.crash = CrashReport();
        int lifeline[2]; // it closes when the worker ends
        const pid_t worker = ftruncate(STDERR_FILENO, 0) == 0 && pipe(lifeline) == 0 ? fork() : -1;
        if (worker < 0) {
            _exit(EXIT_FAILURE);
        }
        if (worker == 0) {
            Work(batch);
        }
        close(lifeline[1]);
        if (!EndsInTime(lifeline[0])) {
            kill(worker, SIGKILL);
            progress_.crash.is_hang = true;
        }
        close(lifeline[0]);
        int status = 0;
        waitpid(worker, &status, 0);
        return status;
    }

    [[noreturn]] void Work(const Batch& batch)
    {
        ReportCrashesTo(progress_.crash);
        while (progress_.answered < batch.calls.size()) {
            LimitTime(limit_);
            JsonObject answer = Infer(batch, batch.calls[progress_.answered], progress_.asked_for_chip);
            LimitTime(0);
            Reply(answer);
        }
        _exit(EXIT_SUCCESS);
    }

    // Waits for as long as the worker keeps answering.
    bool EndsInTime(int lifeline) const
    {
        const int milliseconds = static_cast<int>(std::clamp(limit_ * kClockFactor, 1.0, 1e6) * 1000);
        while (true) {
            const size_t answered = progress_.answered;
            pollfd events[] = {{lifeline, POLLIN, 0}, {channel_, 0, 0}};
            const int ready = poll(events, 2, milliseconds);
            if (events[1].revents != 0) { // opgen has gone, and this process leads a group of its own
                kill(-getpid(), SIGKILL);
            }
            if (ready > 0) {
                return true;
            }
            pollfd channel = {channel_, POLLOUT, 0};
            const bool waits_for_opgen = poll(&channel, 1, 0) == 0;
            if (ready == 0 && progress_.answered == answered && !waits_for_opgen) {
                return false;
            }
        }
    }

    JsonObject DescribeCrash(int status) const
    {
        const CrashReport& crash = progress_.crash;
        std::string reason = crash.reason;
        if (crash.is_hang) {
            reason = "does not return";
        } else if (reason.empty()) {
            reason = WIFSIGNALED(status) ? "ends with signal " + std::to_string(WTERMSIG(status)) : "ends the process";
        }
        std::string printed(4000, '\0');
        printed.resize(std::max<ssize_t>(pread(STDERR_FILENO, printed.data(), printed.size(), 0), 0));
        return JsonObject()
            .Add("cause", Json(crash.is_hang ? "hang" : "crash"))
            .Add("reason", Json(reason))
            .Add("stack", crash.stack.Text())
            .Add("printed", Json(printed));
    }

    void Reply(JsonObject answer)
    {
        Send(answer.Add("asked_for_chip", progress_.asked_for_chip ? "true" : "false"));
        ++progress_.answered;
    }

    void Send(const JsonObject& object) const
    {
        const std::string line = object.Text() + '\n';
        for (size_t sent = 0; sent < line.size();) {
            const ssize_t count = write(channel_, line.data() + sent, line.size() - sent);
            if (count < 0 && errno != EINTR) {
                _exit(EXIT_FAILURE);
            }
            sent += std::max<ssize_t>(count, 0);
        }
    }

    const int channel_;
    const double first_limit_;
    double limit_; // seconds of CPU for a call
    Progress& progress_;
};
} // namespace
} // namespace driver

int main(int argc, char** argv)
{
    if (argc != 3) {
        fputs("This program is for opgen to run.\n", stderr);
        return EXIT_FAILURE;
    }
    driver::Stack().Record(); // loads the unwinder once, and not in every worker
    driver::Supervisor(atoi(argv[1]), atof(argv[2])).Serve();
}
