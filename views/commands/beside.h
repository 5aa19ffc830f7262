/* The recording that `beside` compares the open one with. */
#ifndef VIEWS_COMMANDS_BESIDE_H
#define VIEWS_COMMANDS_BESIDE_H

typedef struct ViewBeside ViewBeside;

/* It reads the open recording too, so free it before that is closed. */
void view_beside_free(ViewBeside *beside);

#endif
