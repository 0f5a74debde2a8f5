/* What the commands that take a folder of sessions share. */
#ifndef CLI_FOLDERS_H
#define CLI_FOLDERS_H

#include "server/cli/cli.h"
#include "server/features/playtests/folder_index.h"

bool cli_is_folder(const char *path);
/* Brings one folder's index up to date, with progress on a terminal. It fails if the folder has no .db file. Always
 * call folder_index_close afterwards. */
bool cli_index_folder(folder_index *index, const char *path, failure *why);

/* Makes the api list the folders among the operands. Call it before cli_show_folder. */
bool cli_add_folders(api *files, cli_input *input);
/* Shows one of those folders' sessions as runs, the newest first: all of a small folder, and one of a large one. */
void cli_show_folder(api *files, const char *path, failure *why);

#endif
