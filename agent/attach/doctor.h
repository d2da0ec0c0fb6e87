/* doctor.h - 'hpcprof doctor': what works here, and the fix for the rest. */
#ifndef HPCPROF_ATTACH_DOCTOR_H
#define HPCPROF_ATTACH_DOCTOR_H

/* Print the findings. Returns -1 if hpcprof cannot give a report at all. */
int doctor_examine(void);

#endif
