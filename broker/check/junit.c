#include <errno.h>
#include <stdio.h>

#include "broker/check/suite.h"
#include "protocol/support/map.h"

static void write_escaped(FILE *file, struct bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        char letter = text.data[i];
        if (strchr("<>&\"", letter) != NULL)
            fprintf(file, "&#%d;", letter);
        else
            fputc((unsigned char)letter < ' ' && letter != '\n' ? '?' : letter, file);
    }
}

static void write_case(FILE *file, const struct scenario *scenario)
{
    const char *element = scenario->outcome == OUTCOME_FAILED ? "failure" : "skipped";

    fputs("  <testcase classname=\"", file);
    write_escaped(file, (struct bytes){scenario->name, strcspn(scenario->name, "/")});
    fputs("\" name=\"", file);
    write_escaped(file, bytes_of(scenario->name));
    fprintf(file, "\" time=\"%.3f\">", (double)scenario->busy_ms / 1000);
    if (scenario->outcome != OUTCOME_PASSED) {
        fprintf(file, "<%s>", element);
        write_escaped(file, buffer_bytes(&scenario->details));
        fprintf(file, "</%s>", element);
    }
    fputs("</testcase>\n", file);
}

bool suite_write_junit(const struct suite *suite, const char *path, struct problem *problem)
{
    FILE *file = fopen(path, "we");
    const struct scenario *scenario;

    if (file == NULL)
        return problem_set(problem, "cannot write %s: %s", path, strerror(errno));
    fprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuite name=\"muster check\" tests=\"%d\" failures=\"%d\" skipped=\"%d\">\n",
            suite->count, suite_count(suite, OUTCOME_FAILED), suite_count(suite, OUTCOME_SKIPPED));
    DL_FOREACH (suite->scenarios, scenario)
        write_case(file, scenario);
    fputs("</testsuite>\n", file);
    bool failed = ferror(file) != 0;
    return (fclose(file) == 0 && !failed) ||
           problem_set(problem, "cannot write %s: %s", path, strerror(errno));
}
