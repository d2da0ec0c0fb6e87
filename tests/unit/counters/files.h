/* files.h - made-up /proc and /sys trees for a test. */
#ifndef HPCPROF_TESTS_COUNTERS_FILES_H
#define HPCPROF_TESTS_COUNTERS_FILES_H

/* cmocka's set-up and tear-down: the state is an empty directory's path. */
int files_setup(void **state);
int files_teardown(void **state);

/* Write a file below 'root', with the folders that lead to it. */
void files_write(const char *root, const char *path, const char *text);

#endif
