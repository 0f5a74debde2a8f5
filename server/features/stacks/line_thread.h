/* Looks up a running game's lines on a thread of their own, so that neither the game nor the writer waits for them. */
#ifndef STACKS_LINE_THREAD_H
#define STACKS_LINE_THREAD_H

#include "storage/session/db.h"

/* For the writer, after each pass: stores what the thread has found, and gives it what is pending. After the session's
 * last pass, it spends up to a second on the rest. */
void line_thread_serve(db *file);
/* For the writer, when it is about to end. */
void line_thread_stop(void);
void line_thread_forget_parent(void);

/* These two are for a signal handler. The first says that the fault with this serial has been recorded. The second
 * waits briefly until its lines are in the file, as the program may have been rebuilt by the time of recovery. */
void line_thread_note_fault(uint32_t serial);
void line_thread_wait_for_fault(void);

#endif
