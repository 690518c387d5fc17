/* Refuses the journal's appends as a full disk would. rules.mk links a test for this. */
#pragma once

/* Lets so many appends through, and refuses all after them. */
void journal_fill_after(int appends);
/* Returns how many were refused. */
int journal_make_room(void);
