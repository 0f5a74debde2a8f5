/* The next build of playtest_game.c, in which every line has another number. */
#define FIRST_LINE 500
#include "playtest_game.c" /* NOLINT(bugprone-suspicious-include) */
