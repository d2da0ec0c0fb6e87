/* flush.h - having the agent ship all that it has, before a likely kill. */
#ifndef HPCPROF_PROBE_FLUSH_H
#define HPCPROF_PROBE_FLUSH_H

/* Returns when it has, or after a deadline. Safe in a signal handler. */
void flush_now(void);

#endif
