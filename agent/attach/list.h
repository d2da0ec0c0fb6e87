/* list.h - 'hpcprof list': the events and plugins that this user has here. */
#ifndef HPCPROF_ATTACH_LIST_H
#define HPCPROF_ATTACH_LIST_H

void list_events(void);
void list_plugins(void);

#endif
