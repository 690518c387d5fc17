#include "tests/unit/support/full_journal.h"

#include <errno.h>

#include "storage/journal.h"

typedef int append_function(struct journal *, const struct journal_entry *, size_t);
append_function append_really __asm__("__real_journal_append");
append_function append_if_room __asm__("__wrap_journal_append");

static int room = -1;
static int refusals;

int append_if_room(struct journal *journal, const struct journal_entry *entries, size_t count)
{
    if (room == 0) {
        refusals++;
        return -ENOSPC;
    }
    room -= room > 0;
    return append_really(journal, entries, count);
}

void journal_fill_after(int appends)
{
    room = appends;
    refusals = 0;
}

int journal_make_room(void)
{
    room = -1;
    return refusals;
}
