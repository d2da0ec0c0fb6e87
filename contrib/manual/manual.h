/* manual.h - documents that are written from the table of options. */
#ifndef HPCPROF_MANUAL_H
#define HPCPROF_MANUAL_H

#include "common/options/table.h"

void write_man(FILE *out, enum command command);
void write_bash_completion(FILE *out);
void write_zsh_completion(FILE *out);

#endif
