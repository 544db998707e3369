/* A compiler with one pass and one pattern, which writes a trace if ISOPASS_TRACE is set. */

#include <isopass/trace.h>
#include <stdio.h>

struct function {
    const char *name;
    unsigned line;
    size_t op_count;
    int addends[4];
};

/* Removes each addition of zero. */
static void simplify(isopass_trace *trace, struct function *function) {
    const isopass_span pass = {
        .tag = isopass_text_of("pass-execution"),
        .name = isopass_text_of("simplify"),
        .op = isopass_text_of("tiny.func"),
        .symbol = isopass_text_of(function->name),
        .file = isopass_text_of("sums.tiny"),
        .line = function->line,
        .column = 1,
        .ops_before = function->op_count,
        .flags = ISOPASS_SPAN_HAS_OPS,
    };
    const isopass_span pattern = {
        .tag = isopass_text_of("apply-pattern"),
        .name = isopass_text_of("AddZero"),
        .flags = ISOPASS_SPAN_REWRITE,
    };

    isopass_trace_begin(trace, &pass);
    size_t kept = 0;
    for (size_t op = 0; op < function->op_count; op++) {
        isopass_trace_begin(trace, &pattern);
        const int is_zero = function->addends[op] == 0;
        if (!is_zero) {
            function->addends[kept++] = function->addends[op];
        }
        isopass_trace_end(trace, is_zero ? ISOPASS_END_CHANGED : ISOPASS_END_UNCHANGED, 0);
    }
    const uint32_t changed = kept < function->op_count ? ISOPASS_END_CHANGED : ISOPASS_END_UNCHANGED;
    function->op_count = kept;
    isopass_trace_end(trace, changed | ISOPASS_END_HAS_OPS, kept);
}

int main(void) {
    isopass_trace *trace = isopass_trace_from_environment(NULL);
    struct function functions[] = {{"first", 1, 4, {1, 0, 2, 0}}, {"second", 7, 2, {3, 4}}};
    for (size_t index = 0; index < sizeof functions / sizeof *functions; index++) {
        simplify(trace, &functions[index]);
        printf("%s: %zu ops\n", functions[index].name, functions[index].op_count);
    }
    return 0;
}
