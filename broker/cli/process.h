/* Puts the process in order, however its parent left it. main() calls both before all else. */
#pragma once

/* Opens /dev/null for each standard stream that is closed, so that no file or socket becomes one.
 */
[[nodiscard]] bool process_open_standard_streams(void);

/* Blanks passwords and tokens in what `ps` shows. Returns the arguments as they were given, which
 * last as long as the process. */
char **process_hide_secrets(int argc, char **argv);
