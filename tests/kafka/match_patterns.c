/* What MatchPatterns.java does, with muster's matcher. A name that it cannot judge gets a 2. */
#include <stdio.h>
#include <stdlib.h>

#include "broker/group/consumer/matcher.h"
#include "protocol/support/words.h"

int main(void)
{
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) {
        strsep(&(char *){line}, "\n");
        for (char *mark; (mark = strstr(line, "\u00b6")) != NULL; *mark = '\n')
            memmove(mark, mark + 1, strlen(mark));
        struct bytes rest = bytes_of(line);
        const char *fault;
        struct matcher *matcher = matcher_new(bytes_take_until(&rest, '\t'), INT64_MAX, &fault);
        while (matcher != NULL && !bytes_is_null(rest))
            printf("%d", (int)matcher_test(matcher, bytes_take_until(&rest, '\t')));
        puts(matcher != NULL ? "" : fault);
        matcher_free(matcher);
    }
    free(line);
}
