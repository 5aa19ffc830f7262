#include "debugger/bisect/search.h"

enum {
    MAX_BLIND_TRIES = 16, /* among steps that could not be told */
    MAX_LOOKS_AHEAD = 12,
};

typedef struct {
    History *history;
    const GArray *steps;
    SearchJudge judge;
    void *context;
    SearchVerdict *verdicts;
    guint good, bad; /* positions in `steps` */
    bool is_stopped;
} Search;

static int64_t step_at(const Search *search, guint position) {
    return g_array_index(search->steps, int64_t, position);
}

static SearchRange range_of(const Search *search) {
    return (SearchRange){step_at(search, search->good), step_at(search, search->bad)};
}

static SearchVerdict try_at(Search *search, guint position) {
    SearchVerdict *verdict = &search->verdicts[position];
    if (*verdict == SEARCH_UNTRIED)
        *verdict = search->judge(search->context, step_at(search, position), range_of(search));
    search->is_stopped = *verdict == SEARCH_STOP;
    return *verdict;
}

/* A rewrite, or a step of a conversion. */
static bool is_halfway(const Search *search, guint position) {
    HistoryStep step;
    return history_step(search->history, step_at(search, position), &step) &&
           (step.rule.kind == WIRE_STEP_REWRITE || step.verdict == WIRE_PENDING);
}

/* The positions (guint) between the good and the bad one. */
static GArray *positions_between(const Search *search, bool with_halfway) {
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint position = search->good + 1; position < search->bad; position++)
        if (with_halfway || !is_halfway(search, position))
            g_array_append_val(positions, position);
    return positions;
}

/* The middle of the longest stretch that is untried, or 0. One that touches an end comes first,
 * since steps that cannot be told tend to lie together. */
static guint choose(const Search *search, const GArray *positions, bool *is_blind) {
    guint best = 0;
    guint best_score = 0;
    for (guint start = 0, end = 0; start < positions->len; start = ++end) {
        while (end < positions->len &&
               search->verdicts[g_array_index(positions, guint, end)] == SEARCH_UNTRIED)
            end++;
        bool touches = start == 0 || end == positions->len;
        guint score = end - start + (touches ? positions->len : 0);
        if (end > start && score > best_score) {
            best = g_array_index(positions, guint, (start + end) / 2);
            best_score = score;
            *is_blind = !touches;
        }
    }
    return best;
}

static void halve(Search *search, bool with_halfway) {
    for (unsigned blind_tries = 0; !search->is_stopped;) {
        g_autoptr(GArray) positions = positions_between(search, with_halfway);
        bool is_blind = false;
        guint position = choose(search, positions, &is_blind);
        if (!position || (is_blind && ++blind_tries > MAX_BLIND_TRIES))
            return;
        SearchVerdict verdict = try_at(search, position);
        if (verdict == SEARCH_GOOD)
            search->good = position;
        else if (verdict == SEARCH_BAD)
            search->bad = position;
    }
}

/* Halfway through a sound change that takes several rewrites, a program may be wrong. So a bad
 * rewrite is not to blame if a good step follows soon. True if one does. */
static bool look_ahead(Search *search, guint end) {
    guint last = MIN(search->bad + MAX_LOOKS_AHEAD, end - 1);
    for (guint position = last; position > search->bad && !search->is_stopped; position--) {
        if (try_at(search, position) != SEARCH_GOOD)
            continue;
        search->good = search->bad = position;
        while (search->verdicts[search->bad] != SEARCH_BAD)
            search->bad++;
        return true;
    }
    return false;
}

bool search_steps(History *history, const GArray *steps, SearchJudge judge, void *context,
                  SearchRange *range) {
    g_autofree SearchVerdict *verdicts = g_new0(SearchVerdict, steps->len);
    Search search = {history, steps, judge, context, verdicts, 0, steps->len - 1, false};
    verdicts[search.bad] = SEARCH_BAD;
    halve(&search, false);
    guint end = search.bad;
    do
        halve(&search, true);
    while (look_ahead(&search, end));
    *range = range_of(&search);
    return !search.is_stopped;
}
