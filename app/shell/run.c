#include "app/shell/run.h"

#include "app/lit/pick.h"
#include "app/shell/progress.h"
#include "app/shell/shell.h"
#include "debugger/questions/answer.h"
#include "history/store/file.h"
#include "ir/escape.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* A test that is only parsed must not be taken for one that has passed. */
static void warn_of_run_lines(const Launch *launch) {
    g_autoptr(GPtrArray) offers = pick_offers(launch);
    g_autofree char *name = offers ? ir_escape(launch->input) : NULL;
    if (offers)
        fprintf(stderr,
                "irstep: no pass was given, so %s is only parsed. --run 1 takes the passes from "
                "its first RUN line\n",
                name);
}

static void warn_of_kept_recording(History *history) {
    g_autofree char *name = ir_escape(history_path(history));
    if (history_is_draft(history))
        fprintf(stderr, "irstep: this run made no step, so %s still holds the earlier recording\n",
                name);
}

Live *run_to_end(const Launch *launch, LiveStreams streams, GError **error) {
    warn_of_run_lines(launch);
    Live *live = live_start(launch, streams, error);
    if (!live)
        return NULL;
    sigset_t passed;
    sigset_t old;
    sigemptyset(&passed);
    sigaddset(&passed, SIGINT);
    sigaddset(&passed, SIGTERM);
    sigaddset(&passed, SIGHUP);
    /* Taken and dropped: the write that raised it then fails, and says why. */
    sigaddset(&passed, SIGXFSZ);
    sigaddset(&passed, SIGPIPE);
    sigprocmask(SIG_BLOCK, &passed, &old);
    int signals = signalfd(-1, &passed, SFD_CLOEXEC | SFD_NONBLOCK);

    ProgressLine progress = progress_line_start();
    live_allow(live, G_MAXINT64, false);
    for (bool ended = false; !ended;) {
        ended = live_wait(live, signals) == LIVE_ENDED;
        progress_line_show_build(&progress, live_building(live));
        progress_line_show(&progress, live_history(live));
        for (struct signalfd_siginfo info; read(signals, &info, sizeof info) == sizeof info;)
            if (info.ssi_signo != SIGXFSZ && info.ssi_signo != SIGPIPE)
                live_signal(live, (int)info.ssi_signo);
    }
    progress_line_clear(&progress);
    close(signals);
    sigprocmask(SIG_SETMASK, &old, NULL);
    answer_say_unseen(&(Answer){.say = shell_say}, live_history(live));
    warn_of_kept_recording(live_history(live));
    return live;
}
