/* Answers the processes that ask for a probe. One that is yet to be built is built while they wait,
 * by another process, so that irstep stays alive to keys and signals. */
#ifndef DEBUGGER_LIVE_OFFER_H
#define DEBUGGER_LIVE_OFFER_H

#include "debugger/live/launch.h"

typedef struct Offers Offers;

Offers *offers_new(const LaunchProbes *probes);
/* Ends a build that is under way. Those who wait for it go on without a probe. */
void offers_cancel(Offers *offers);
void offers_free(Offers *offers);

/* Takes over the socket. `refusal` says why a process gets no probe, here and below. */
void offers_ask(Offers *offers, int client, const char *library, GError **refusal);

/* Answers a process that is loading a large file, at once. */
void offers_patch(Offers *offers, int client, const char *file);
/* For a process that is a copy of one that asked `other`. */
void offers_inherit(Offers *offers, const Offers *other);
/* The files that were asked about, in order; with `patched`, only those that hold MLIR. */
GStrv offers_files(const Offers *offers, bool patched);

/* What to poll, or -1. Call offers_advance when it can be read. */
int offers_file(const Offers *offers);
void offers_advance(Offers *offers, GError **refusal);

/* The MLIR library whose probe is being built, or NULL. */
const char *offers_building(const Offers *offers);

#endif
