#include "app/shell/asking.h"
#include "app/shell/command.h"
#include "history/ask/details.h"
#include "history/ask/flow.h"

static void print_flow(const Asking *asking, GError **error) {
    const IrRegion *region = history_flow_region(asking->op);
    if (!region) {
        error_fail(error, "%s has no block, and lies in none", asking->op->form->name);
        return;
    }
    g_autoptr(HistoryReport) graph = history_cfg_report(asking->ir, asking->target.step, region);
    history_report_print(graph, stdout);
    putchar('\n');
    asking_print(asking->history,
                 history_dominators_report(asking->ir, asking->target.step, region), error);
}

static int run(const Command *command, char **words, GError **error) {
    gboolean flow = FALSE;
    g_autofree char *step = NULL;
    const GOptionEntry entries[] = {{"cfg", 0, 0, G_OPTION_ARG_NONE, &flow,
                                     "Draw the control flow and the dominator tree in or around OP",
                                     NULL},
                                    ASKING_STEP_OPTION(&step),
                                    G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 2, 2, error);
    g_auto(Asking) asking = {0};
    if (!operands || !asking_open(&asking, operands[0], step, operands[1], error))
        return 0;
    if (flow)
        print_flow(&asking, error);
    else
        asking_print(
            asking.history,
            history_details_report(asking.history, asking.ir, asking.target.step, asking.op),
            error);
    return 0;
}

const Command command_info = {"info", "[--cfg] [--step STEP] REC OP",
                              "Show an op's types, attributes, source, users and dominance.", run,
                              APP_EXIT_TROUBLE};
