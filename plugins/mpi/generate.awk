# generate.awk - expand calls.txt into one of three files, named by 'output':
#   calls     an X-macro list of the calls
#   entries   the exported functions, through the macros of shim/entry.h
#   wrappers  the typed wrappers, through the functions of abi/hooks.h

function fail(why) {
    printf "%s:%d: %s\n", FILENAME, FNR, why > "/dev/stderr"
    failed = 1
    exit 1
}

# "(word a1, word a2)" for kind "word ", and "(a1, a2)" for kind "".
function words(n, kind,    i, text) {
    for (i = 1; i <= n; i++)
        text = text (i > 1 ? ", " : "") kind "a" i
    return "(" (n == 0 && kind ? "void" : text) ")"
}

function entry(macro, name, n) {
    printf "%s(%s, %s, %s)\n", macro, name, words(n, "word "), words(n, "")
}

# Fortran adds an error code, and a length for each string.
function entries(name, params, large,    list, n, lower, f) {
    n = split(params, list, " ")
    if (forms !~ /H/)
        entry("C_ENTRIES", name, n)
    f = n + 1 + (params ~ /text/)
    lower = "mpi_" tolower(name)
    if (large) {
        entry("FORTRAN_ENTRY", lower "_f08ts_", f)
        sub(/_c$/, "", lower)
        entry("FORTRAN_ENTRY", lower "_f08ts_large_", f)
        return
    }
    entry("FORTRAN_ENTRY", lower "_", f)
    entry("FORTRAN_ENTRY", lower "_f08_", f)
    if (params ~ /buf/)
        entry("FORTRAN_ENTRY", lower "_f08ts_", f)
}

function hook(text) {
    if (!sub(/\(\)/, "(self)", text))
        sub(/\(/, "(self, ", text)
    if (text)
        print "    " text ";"
}

# The name makes a sample in the wrapper read as one in the MPI call.
function wrapper(name, params, large, form,
                 list, n, i, t, typed, args, frequent) {
    n = split(params, list, " ")
    for (i = 1; i <= n; i++) {
        t = type[list[i]]
        if (!t)
            fail("no type for the parameter " list[i])
        sub(/COUNT/, large ? "MPI_Count" : "int", t)
        typed = typed (i > 1 ? ", " : "") t " " list[i]
        args = args (i > 1 ? ", " : "") list[i]
    }
    if (!n)
        typed = "void"
    frequent = forms ~ /F/ && !large && form != "FORM_PERSISTENT"
    print "__attribute__((" (frequent ? "flatten" : "cold") "))"
    print "static int mpi_" name "(" typed ")\n{"
    print "    int (*next)(" typed ") = (int (*)(" typed "))THREAD.next;"
    print "    struct wrapped self[1];\n    struct spare spare;"
    print "    int result;\n\n    self->spare = &spare;"
    print "    if (!wrapped_enter(self, CALL_" name ", " form ", " \
          (form == "FORM_BLOCKING" ? "NULL" : "request") "))"
    print "        return wrapped_done(next(" args "));"
    hook(before)
    print "    recorder_unlock();\n    result = next(" args ");"
    print "    if (!wrapped_return(self, result, result == MPI_SUCCESS && " \
          (empty ? empty : "false") "))"
    print "        return wrapped_done(result);"
    if (sent)
        print "    if (self->ok)\n        self->call.bytes = " sent ";"
    hook(after ? after : "opaque_end()")
    print "    call_leave(&self->call);\n    return wrapped_done(result);\n}\n"
    table = table "    [CALL_" name "] = (shim_function)mpi_" name ",\n"
}

function size(name, params, large, form) {
    if (output == "calls")
        print "CALL(" name ")"
    else if (output == "entries")
        entries(name, params, large)
    else if (forms !~ /H/)
        wrapper(name, params, large, form)
}

function call(name, params, form) {
    size(name, params, 0, form)
    if (forms ~ /L/)
        size(name "_c", params, 1, form)
}

BEGIN {
    print "/* Generated from calls.txt. */"
    if (output == "entries")
        print "#include \"plugins/mpi/shim/entry.h\""
    if (output == "wrappers")
        print "#include \"plugins/mpi/abi/hooks.h\"\n"
}

/^#/ { next }
NF == 0 { before = sent = empty = after = ""; next }
$1 == "type" { for (i = 3; i <= NF; i++) type[$i] = $2; next }
$1 == "before" { $1 = ""; before = substr($0, 2); next }
$1 == "sent" { $1 = ""; sent = substr($0, 2); next }
$1 == "empty" { $1 = ""; empty = substr($0, 2); next }
$1 == "after" { $1 = ""; after = substr($0, 2); next }
$2 !~ /^([LIPQRFH]+|-)$/ { fail("the second word must list the forms") }

{
    row = $1
    forms = $2
    $1 = $2 = ""
    if (forms !~ /R/)
        call(row, $0, "FORM_BLOCKING")
    else
        call(row, $0, row ~ /_init$/ ? "FORM_PERSISTENT" : "FORM_REQUEST")
    if (forms ~ /I/)
        call("I" tolower(row), $0 " request", "FORM_REQUEST")
    if (forms ~ /[PQ]/)
        call(row "_init", $0 (forms ~ /Q/ ? " info" : "") " request",
             "FORM_PERSISTENT")
}

END {
    if (output == "wrappers" && !failed)
        print "const shim_function wrappers[CALL_COUNT] = {\n" table "};"
}
