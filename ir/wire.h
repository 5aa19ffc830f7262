/* What the probe tells irstep, and the control block that they share.
 *
 * This is the one header that both sides include, so it holds constants and plain structs only.
 * Terms and edits are stored in recordings as they arrive: their numbers are part of the file
 * format (docs/format.md) and never change. Messages and the control block are not stored.
 *
 * A number is an unsigned LEB128. A signed number is zigzagged first. A name is a number (its
 * length) and that many bytes. */
#ifndef IR_WIRE_H
#define IR_WIRE_H

#include <stdint.h>

/* ---- Terms: interned byte strings, numbered from 1. Term 0 is "none". ---- */

/* A term may hold holes: OPEN, a kind, decimal numbers between commas, CLOSE. */
enum { WIRE_HOLE_OPEN = 1, WIRE_HOLE_CLOSE = 2 };

typedef enum {
    /* In the text of a type or an attribute. Both name earlier terms only. */
    WIRE_HOLE_ALIAS = '#',    /* name, definition */
    WIRE_HOLE_RESOURCE = '&', /* dialect, entry; it prints as nothing */
    /* In the custom syntax of a form. */
    WIRE_HOLE_OPERAND = 'o',   /* index */
    WIRE_HOLE_RESULT = 'r',    /* index */
    WIRE_HOLE_ARGUMENT = 'a',  /* region, index in its entry block */
    WIRE_HOLE_VALUE = 'v',     /* node */
    WIRE_HOLE_SUCCESSOR = 's', /* index */
    WIRE_HOLE_REGION = 'R',    /* index, WireRegionFlag */
    WIRE_HOLE_TYPE = 't',      /* term */
    WIRE_HOLE_ATTRIBUTE = 'A', /* term */
    WIRE_HOLE_SYMBOL = 'y',    /* term */
    WIRE_HOLE_NEWLINE = 'n',   /* extra indentation */
    WIRE_HOLE_NESTED_OP = 'i', /* node, 1 for the generic form; printed without its results */
} WireHole;

typedef enum {
    WIRE_REGION_ENTRY_ARGUMENTS = 1,
    WIRE_REGION_TERMINATOR = 2,
    WIRE_REGION_EMPTY_BLOCK = 4,
} WireRegionFlag;

/* A form is a term that holds all of an op but its place, location, operands and successors:
 *   name, traits, default dialect, symbol name, successor count,
 *   count and 0 or 1 for each region (1: a graph region),
 *   count and operand types, count and result types,
 *   the properties if they are no dictionary, count and (name, value) properties,
 *   count and (name, value) attributes, count and the symbol references among them,
 *   then to the end the custom syntax that follows the op's name, if WIRE_TRAIT_CUSTOM_SYNTAX.
 * A unit attribute's value is 0. */
typedef enum {
    WIRE_TRAIT_CUSTOM_SYNTAX = 1 << 0,
    WIRE_TRAIT_TERMINATOR = 1 << 1,
    WIRE_TRAIT_ISOLATED = 1 << 2,
    WIRE_TRAIT_SYMBOL_TABLE = 1 << 3,
    WIRE_TRAIT_NO_TERMINATOR = 1 << 4,
    WIRE_TRAIT_UNREGISTERED = 1 << 5,
    WIRE_TRAIT_CONSTANT = 1 << 6,
    WIRE_TRAIT_COMMUTATIVE = 1 << 7,
    WIRE_TRAIT_REGION_BRANCH = 1 << 8,
    WIRE_TRAIT_RETURN_LIKE = 1 << 9,
    WIRE_TRAIT_NO_MEMORY_EFFECT = 1 << 10,
    WIRE_TRAIT_RECURSIVE_EFFECTS = 1 << 11,
    /* Read from a log: the op's text is all that is known, so it has no generic form. */
    WIRE_TRAIT_TEXT_ONLY = 1 << 16,
    WIRE_TRAIT_QUOTED_NAME = 1 << 17,
} WireTrait;

/* ---- Edits: ops, blocks and values are nodes, numbered from 1 and never reused. ----
 *
 * Result i of op n is node n + 1 + i. An edit is its kind, its node as a signed difference from
 * the previous edit's, and the fields below. `ref` is 0 for none, or 1 + the zigzag of
 * (the edit's node - the node meant). `parent` is a signed difference from the previous parent.
 * `state` is: form, WireOpFlag, file, line (a signed difference from the previous line), column,
 * the location's text unless it is just those three, count and operand refs, count and successor
 * refs. `arguments` is a count and (ref, type, name) for each. Differences start from 0 in each
 * step and each keyframe. */
typedef enum {
    WIRE_EDIT_OP_INSERT = 1,       /* parent block or 0, ref to the op before, state, names */
    WIRE_EDIT_OP_UPDATE = 2,       /* state */
    WIRE_EDIT_OP_MOVE = 3,         /* parent block, ref to the op before, ref to the run's last */
    WIRE_EDIT_OP_ERASE = 4,        /* with all that it still holds */
    WIRE_EDIT_BLOCK_INSERT = 5,    /* parent op, ref to the block before, region, name, arguments */
    WIRE_EDIT_BLOCK_ARGUMENTS = 6, /* arguments */
    WIRE_EDIT_BLOCK_MOVE = 7,      /* parent op, ref to the block before, region */
    WIRE_EDIT_BLOCK_ERASE = 8,     /* with all that it still holds */
    WIRE_EDIT_RENAME = 9,          /* name */
    WIRE_EDIT_REPLACE = 10,        /* count and refs to the values that take this one's place */
    WIRE_EDIT_ORPHAN = 11,         /* type (0 for a block), name: still used, not in the IR */
    WIRE_EDIT_STAMP = 12,          /* keyframes only: born, touched, reorders of the next ops */
    WIRE_EDIT_CLONE = 13,          /* count and ref: the op that this new one is a copy of */
    WIRE_EDIT_OP_OPERAND = 14,     /* index, ref: all else stays, however many operands it has */
} WireEdit;

typedef enum {
    WIRE_OP_INVALID = 1,  /* its own verifier fails, so it is shown in the generic form */
    WIRE_OP_REPLACED = 2, /* a conversion has marked it, and removes it at the commit */
    WIRE_OP_ERASED = 4,
} WireOpFlag;

/* ---- What the recording's tables store as numbers. ---- */

typedef enum {
    WIRE_STEP_LOAD = 0,
    WIRE_STEP_PATTERN = 1,
    WIRE_STEP_FOLD = 2,
    WIRE_STEP_DCE = 3,
    WIRE_STEP_DRIVER = 4,
    WIRE_STEP_PASS = 5,
    WIRE_STEP_REWRITE = 6, /* one change by a pass, outside any driver */
} WireStepKind;

typedef enum {
    WIRE_VALID = 0,
    WIRE_INVALID = 1,
    WIRE_PENDING = 2,
    WIRE_UNCHECKED = 3,
} WireVerdict;

typedef enum {
    WIRE_FRAME_RUN = 0,       /* all that happens to one top-level IR */
    WIRE_FRAME_AUXILIARY = 1, /* a run on other IR, inside the user's run */
    WIRE_FRAME_PASS = 2,
    WIRE_FRAME_GREEDY = 3,
    WIRE_FRAME_CONVERSION = 4,
    WIRE_FRAME_WALK = 5,      /* the walk driver, or a pass's own loop around a PatternApplicator */
    WIRE_FRAME_TRANSFORM = 6, /* one op of a transform script */
    WIRE_FRAME_TRANSLATION = 7, /* out of MLIR; its detail is the target, such as "LLVM IR" */
} WireFrameKind;

typedef enum {
    WIRE_OUTCOME_OPEN = 0,
    WIRE_OUTCOME_SUCCESS = 1,
    WIRE_OUTCOME_FAILURE = 2, /* for a greedy driver: it did not converge */
} WireOutcome;

typedef enum { WIRE_NOTE = 0, WIRE_WARNING = 1, WIRE_ERROR = 2, WIRE_REMARK = 3 } WireSeverity;

/* What a line of C++ did to an op. */
typedef enum {
    WIRE_CALL_CREATED = 0,
    WIRE_CALL_CHANGED = 1,
    WIRE_CALL_MOVED = 2,
    WIRE_CALL_REPLACED = 3,
    WIRE_CALL_ERASED = 4,
    WIRE_CALL_HALTED = 5, /* the compiler died there */
} WireCall;

/* What a handle is to a transform op. */
typedef enum {
    WIRE_HANDLE_READ = 0,
    WIRE_HANDLE_CONSUMED = 1,
    WIRE_HANDLE_MADE = 2
} WireHandleRole;

/* What the probe saw in a step. irstep decides what it means. */
typedef enum {
    WIRE_SAW_SUCCESS_UNCHANGED = 1, /* it returned success, and nothing changed or was announced */
    WIRE_SAW_FAILURE_CHANGED = 2,   /* it returned failure, and the IR changed */
    WIRE_SAW_SILENT_CHANGE = 3,     /* the op changed behind the rewriter's back */
    WIRE_SAW_SILENT_INSERT = 4,
    WIRE_SAW_SILENT_ERASE = 5,
    WIRE_SAW_SCOPE_ERASED = 6,
    WIRE_SAW_DANGLING_USE = 7, /* the op uses a destroyed value. details: operand, value */
    /* The op's region control flow does not fit. details: the source op, the target region + 1 or
     * 0 for the op's results, count and source values, count and target values, count and the
     * indices of the pairs whose types are incompatible. */
    WIRE_SAW_BAD_EDGE = 8,
    WIRE_SAW_DRIVER_CAST = 9, /* the conversion driver made this cast; no pattern built it */
    /* The compiler died in this step. details: its status as a shell gives it + 1, or 0 if that is
     * not known; 1 if another thread than the watched one was the cause; perhaps 1 if an exception
     * left the compile, and the program failed later. */
    WIRE_SAW_DEATH = 10,
    /* The compiler is about to die of this. details: terms for its text and its file, its line,
     * a term for its function. */
    WIRE_SAW_ASSERTION = 20,
    WIRE_SAW_UNREACHABLE = 21,
} WireObservation;

/* ---- Messages: a kind byte, the payload's length, the payload. ----
 *
 * `location` is file, line, column. `diagnostic` is severity, op, message, location, count and
 * (op, message, location) for each note. A step is given as its number + 1, or 0 for none. `time`
 * is that of the WireClock, less its overhead. */
typedef enum {
    WIRE_TERM,        /* its bytes; it takes the next number */
    WIRE_SOURCE,      /* file name, text */
    WIRE_RULE,        /* kind, name, root op's name, benefit, C++ symbol, any action */
    WIRE_FRAME_BEGIN, /* kind, name, detail, op, op's name, symbol, any time */
    WIRE_FRAME_END,   /* outcome, any time */
    WIRE_VISIT,       /* op, enclosing step, exhausted, count and (rule, reason, nanoseconds) */
    WIRE_DIAGNOSTIC,  /* one that the compiler emitted */
    WIRE_FAULTS,      /* count and diagnostics: all that the verifier holds against the next step */
    WIRE_OBSERVATION, /* about the next step: kind, op, details to the end */
    /* rule, op, symbol, location, parent step, verdict, attempt, nanoseconds, the first step that
     * it undoes, the first step that may be its true cause, how many ops the IR then has, the
     * last node so far, edits to the end */
    WIRE_STEP,
    WIRE_REASON,    /* about the next step: op, text to the end */
    WIRE_TRANSFORM, /* the location of the innermost frame's transform op */
    /* Of that op: role, position, the handle's number, its name, a parameter's text, how many ops
     * or values it holds, and the first of those to the end. */
    WIRE_HANDLE,
    WIRE_SILENCEABLE, /* the text of that op's silenceable failure */
    /* A weight is the bytes of a large constant, named by their hash of WIRE_HASH_BYTES. */
    WIRE_WEIGHT_PART, /* the hash's two words, the part's index, its bytes to the end */
    /* A term that is a weight in hexadecimal between two texts; it takes the next number. The hash,
     * the weight's first bytes and the text before, as names; its size; the text after. */
    WIRE_WEIGHT_TERM,
    /* debugger/native/ takes these four. The first three start with the process's number. */
    WIRE_BINARY, /* index, load bias, start, end, path to the end; answer[index] has line tables */
    WIRE_ASK_NAME, /* address; `answer` is its symbol */
    WIRE_STACK,    /* its name, return addresses to the end */
    WIRE_CALLS, /* of the next step: the count of earlier calls, (WireCall, op, stack) to the end */
    /* The IR after the last step does not parse back, or how the file in `answer` has fared: a
     * WireRoundTrip, 1 for a file, the first error as a name, its line of text to the end. `answer`
     * is the next file to parse, or empty. With no payload it only says that the probe is busy. */
    WIRE_ROUND_TRIP,
    /* What the innermost frame's driver is given: the process's number, and a name for the set. The
     * first time, there follow for each pattern its name, C++ symbol and roots as names, its
     * benefit, 1 if the driver rules it out, the address of its function or 0, and addresses up to
     * a 0. Those are of that function, or of its table of methods and then of these. If the
     * function has a name, that is the symbol. */
    WIRE_PATTERNS,
} WireMessage;

/* The roots of a pattern that takes every op. */
#define WIRE_ANY_ROOT "*"

typedef enum {
    WIRE_NOT_TRIED, /* or it took too long */
    WIRE_PARSES,
    WIRE_DOES_NOT_PARSE,
    WIRE_PARSER_CRASHES,
    WIRE_PRINTER_CRASHES,
} WireRoundTrip;

/* ---- The control block: shared memory, followed by a ring and by copies of stacks. ---- */

enum {
    WIRE_PROTOCOL = 3,
    WIRE_RING_BYTES = 4 << 20,
    WIRE_HASH_BYTES = 16,
    WIRE_LEAST_WEIGHT_BYTES = 1 << 13,
    WIRE_WEIGHT_START_BYTES = 256,
    WIRE_WEIGHT_PART_BYTES = 1 << 20,
    WIRE_GLOB_BYTES = 4096,
    WIRE_MAX_SKIPS = 256,
    WIRE_MAX_RETIRED_ROOTS = 16,
    WIRE_ANSWER_BYTES = 1024,
    WIRE_STACK_COPIES = 8,
    WIRE_STACK_COPY_WORDS = 8192,
    WIRE_SAMPLE_FRAMES = 256,
    WIRE_SAMPLE_NAME_BYTES = 256,
    WIRE_SAMPLE_SIGNAL = 61, /* a real-time one, to the thread that has the lock */
};

/* The name of irstep's abstract socket. A process says one line, "preload PROTOCOL LIBRARY" or
 * "attach PROTOCOL MLIR-VERSION". To the first irstep answers with a probe's path; to the second
 * with the process's number (a uint32_t, from 1) and two descriptors: the control block, and a pipe
 * whose closing kills the process. It declines by hanging up. After that, a byte either way means
 * "look again". "failed PROTOCOL REASON" reports a probe that would not load, and "loses PROTOCOL
 * WHAT" something that it will not record for want of a hook. "unwatched PROTOCOL PROGRAM" names a
 * program that is started with no way to reach irstep. */
#define WIRE_SOCKET_VARIABLE "IRSTEP_SOCKET"

/* "library PROTOCOL PATH" names a large file that is being loaded. If MLIR is linked into it,
 * irstep answers with the path of the probe that needs no headers, a NUL, and one of these for each
 * row of probe/patched/library/symbols.def. */
typedef struct {
    uint64_t address; /* in the file; 0 if it has no such symbol */
    uint32_t size;
    uint32_t is_shared; /* the linker has folded another function into it */
} WireSymbol;

enum { WIRE_MAX_SYMBOLS = 256 };

/* What that probe gives as MLIR's version, and what it never records. */
#define WIRE_HEADERLESS_VERSION "unknown"
#define WIRE_HEADERLESS_LIMITS                                                                     \
    "the input's names for blocks and aliases, and why a tensor is copied"

/* What MLIR says of an op. Where a pair has neither bit, it could not be asked. */
typedef enum {
    WIRE_OP_EFFECT_FREE = 1 << 0,
    WIRE_OP_MAY_HAVE_EFFECTS = 1 << 1, /* of kinds that are not known */
    WIRE_OP_READS = 1 << 2,
    WIRE_OP_WRITES = 1 << 3,
    WIRE_OP_ALLOCATES = 1 << 4,
    WIRE_OP_FREES = 1 << 5,
    WIRE_OP_SPECULATABLE = 1 << 6,
    WIRE_OP_NOT_SPECULATABLE = 1 << 7,
} WireOpFact;

/* For `followed_op`, until irstep knows its number. */
#define WIRE_OP_UNKNOWN UINT32_MAX

typedef enum { WIRE_CHECK_AUTO, WIRE_CHECK_INCREMENTAL, WIRE_CHECK_FULL } WireCheck;

typedef enum {
    WIRE_RUNNING,
    WIRE_PAUSED_AFTER_STEP,
    WIRE_PAUSED_BEFORE_ATTEMPT,
    WIRE_WAITING_FOR_STDERR, /* until irstep has read what the coming step printed */
    WIRE_WAITING_FOR_ANSWER,
    WIRE_ASKING_ABOUT_ATTEMPT, /* see follow_ask in the probe */
    WIRE_ASKING_ABOUT_PASS,
} WireActivity;

/* The time that the compiler has spent on its own work: see probe/link/clock.h. */
typedef struct {
    uint64_t nanoseconds; /* at `switched_at` */
    uint64_t overhead;    /* an estimate of how much of that went on short hooks */
    uint64_t last_shown;
    uint64_t switched_at, read_ticks, calibrate_at, first_ticks, first_nanoseconds;
    double nanoseconds_per_tick;
    uint32_t is_running, hooks_to_skip;
} WireClock;

/* Why the holder has given up the link in the middle of a compile, and lives on. */
typedef enum { WIRE_STAYS, WIRE_LEFT_AFTER_CRASH, WIRE_LEFT_BY_EXCEPTION } WireLeaving;

/* Where the watched thread was when a signal struck. */
typedef struct {
    uint32_t process; /* 0 for no sample */
    uint32_t is_fatal, is_verifying;
    uint32_t op; /* the one that it seemed to be working on, or 0 if no step holds that yet */
    uint32_t op_is_certain, line, column;
    char op_name[WIRE_SAMPLE_NAME_BYTES], file[WIRE_GLOB_BYTES];
    uint64_t time; /* of the WireClock */
    uint32_t frame_count;
    uint64_t frames[WIRE_SAMPLE_FRAMES];
} WireSample;

typedef struct {
    uint64_t code, stack, frame;
    uint64_t link; /* the return address, where the processor has a register for it */
} WireRegisters;

/* The innermost part of a thread's stack, for a profile: see probe/link/profile.h. */
typedef struct {
    uint32_t process, has_lock;
    uint64_t written; /* to the ring by then */
    WireRegisters registers;
    uint64_t word_count, words[WIRE_STACK_COPY_WORDS];
} WireStackCopy;

/* Any probe may take a free one, and irstep frees one that is ready. */
typedef enum { WIRE_COPY_FREE, WIRE_COPY_TAKEN, WIRE_COPY_READY } WireCopyState;

/* A recording has one order of steps, so one thread of one process uses the link at a time: the
 * holder of its lock. Thread 0 is a process that has left the lock, and may soon be back. */
static inline uint64_t wire_holder(uint32_t process, uint32_t thread) {
    return ((uint64_t)process << 32) | thread;
}

static inline uint32_t wire_holder_process(uint64_t holder) {
    return (uint32_t)(holder >> 32);
}

static inline uint32_t wire_holder_thread(uint64_t holder) {
    return (uint32_t)holder;
}

/* The latest calls of one op's folder, while each reports a change in place. */
typedef struct {
    uint64_t address, attempts, repeats;
    uint32_t is_endless; /* it is set after the next two */
    uint32_t op;
    char op_name[256];
} WireFold;

/* Fields that one side changes while the other runs are read and written with __atomic builtins. */
typedef struct {
    uint64_t holder;        /* 0 for none. irstep frees the lock of a process that has died */
    uint64_t idle_since;    /* when the lock was last left, in milliseconds of CLOCK_MONOTONIC */
    uint64_t stalled_at[2]; /* `written` + 1, when a far or a near waiter gave up on the holder */
    uint32_t unseen_calls;  /* pass managers and drivers that ran without the lock */
    uint32_t copy_states[WIRE_STACK_COPIES]; /* WireCopyState */

    /* The holder writes these. They carry on from one holder to the next. */
    uint64_t written;
    uint32_t terms, rules, nodes, steps;
    uint64_t attempts;
    uint32_t frame_changed; /* one has begun or ended since irstep was last asked */
    uint32_t running_rule, running_op, running_parent; /* what to blame if the compiler dies */
    uint64_t running_address;  /* the coming pattern's code, for a native debugger */
    uint64_t followed_address; /* of `followed_op`, as of the last question with no rule */
    uint32_t followed_facts;   /* its WireOpFact, if that was at the start of a pass */
    uint64_t waits;            /* how many times it has stopped to wait, for `activity` */
    uint32_t activity;
    uint32_t open_root, open_run_failed; /* the top-level run that has begun and not ended */
    uint32_t retired_count;              /* roots of ended runs, which the next step erases */
    uint32_t retired_roots[WIRE_MAX_RETIRED_ROOTS];
    /* How its process is ending, if that gives notice. The status is a shell's, + 1. */
    uint32_t death_status, died_on_other_thread, out_of_memory;
    uint32_t failed_processes; /* that had a probe, and exited with a status other than 0 */
    uint32_t leaving;          /* WireLeaving */
    uint64_t calls;            /* changes to the IR from code with line tables */
    uint32_t takes_samples;    /* the holder has a handler for WIRE_SAMPLE_SIGNAL */
    uint32_t samples_taken;
    WireClock clock;
    WireFold fold;
    WireSample sample;
    char own_cache_line[64];

    /* irstep writes these. */
    uint64_t consumed;
    uint64_t waits_answered;
    uint32_t has_let_go;    /* the command has ended, and what is left of it goes on unwatched */
    uint32_t holds_stderr;  /* it may have read some, and not yet passed that on */
    uint64_t step_limit;    /* pause once this many steps exist */
    uint32_t ask_at_frames; /* ask about the first attempt after `frame_changed` */
    uint64_t ask_from_step; /* and about each once this many steps exist; 0 for never */
    uint32_t ask_op;        /* but only if it is on this op; 0 for any */
    /* Ask about each attempt on this op. With no rule, also ask when a pass or a conversion gets
     * it; for a conversion, `running_address` is then ConversionTarget::isLegal. 0 for none. */
    uint32_t followed_op;
    /* The answers. A conversion's attempts are never refused: a compile cannot do without them. */
    uint32_t refuses_attempts, omits_pass;
    uint64_t pause_at_call; /* pause inside this one of `calls`; 0 for none */
    uint32_t samples_asked, sample_is_thorough, wants_stacks;
    uint32_t must_exit; /* WIRE_SAMPLE_SIGNAL then ends the compiler as a failed compile would */
    char answer[WIRE_ANSWER_BYTES];
    uint32_t pause_on_invalid; /* the probe then lowers step_limit itself */
    uint32_t check;
    uint32_t checks_round_trip; /* after each top-level pass manager */
    uint32_t choices;           /* raised after each change to the next three */
    uint32_t skip_count;
    uint64_t skips[WIRE_MAX_SKIPS]; /* attempts whose rule never runs on their op */
    char disabled[WIRE_GLOB_BYTES]; /* globs, one to a line */
    char ask_pass[WIRE_GLOB_BYTES]; /* ask about each run of the pass of this name */
    char only_passes[WIRE_GLOB_BYTES];
    char only_symbols[WIRE_GLOB_BYTES];
} WireControl;

enum {
    WIRE_MAPPED_BYTES =
        sizeof(WireControl) + WIRE_RING_BYTES + (WIRE_STACK_COPIES * sizeof(WireStackCopy))
};

static inline WireStackCopy *wire_stack_copies(WireControl *control) {
    return (WireStackCopy *)((char *)(control + 1) + WIRE_RING_BYTES);
}

#endif
