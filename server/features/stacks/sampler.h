/* The sampler's thread, which turns the copies of stacks into records and watches for hangs. */
#ifndef STACKS_SAMPLER_H
#define STACKS_SAMPLER_H

#include "porthole.h"
#include "server/os/sampling.h"

/* These are the hooks of the same names in server_feature. */
void sampler_configure(ph_config *config, failure *why);
void sampler_start(const ph_config *config);
void sampler_stop(void);
void sampler_forget_parent(void);

/* ---- On the sampler's thread ---- */

/* Walks a copied stack, and stores up to STACK_MAX_DEPTH addresses. */
size_t sampler_unwind(const os_stack_copy *copy, uint64_t *addresses);

/* Forgets the last session's hangs. A limit of 0 means that nothing counts as one. */
void hangs_start(int64_t limit_ns);
/* Call it after each wait of the sampler's, with how long that was meant to be and how long it is since the last call.
 */
void hangs_check(int64_t planned_ns, int64_t elapsed_ns);

#endif
