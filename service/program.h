/* graftd is both the front process and, when that runs it again, a worker. */
#ifndef SERVICE_PROGRAM_H
#define SERVICE_PROGRAM_H

/* Returns the exit status. `command` makes this process's executable run graftd again, and `words`
 * are the flags. Both end with NULL. */
int program_run(char **command, char **words);
#endif
