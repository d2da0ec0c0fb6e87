/* mistakes.h - command lines that parse, but cannot be what was meant. */
#ifndef HPCPROF_MISTAKES_H
#define HPCPROF_MISTAKES_H

#include "common/options/options.h"

/* Fails, with the cure, if there is nothing worth recording. */
int mistakes_check(const struct options *options, char *const *argv,
                   struct error *err);

/* Replace the sentence in 'err' if the arguments look meant for HPCToolkit's
 * program of the same name. Returns whether they do.
 */
bool mistakes_hint(char *const *argv, struct error *err);

#endif
