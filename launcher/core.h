/* core.h - dying with the status of a process that dumped core.
 *
 * Hydra exits with a rank's raw wait status, and srun and shells say "core
 * dumped". The kernel sets that flag only for a process that has written one.
 */
#ifndef HPCPROF_CORE_H
#define HPCPROF_CORE_H

/* Arrange that the launcher's death dumps one page, into a private directory
 * that is removed at once. Fails where the kernel would put the dump elsewhere,
 * and so among the application's.
 */
int core_arrange_decoy(void);

#endif
