/* A time by which a client must act. Skipped time counts against it only if the client is absent,
 * since a connected client's own clock did not move. Nothing else needs to know of skips. */
#pragma once

#include "broker/base/clock.h"
#include "broker/base/peer.h"

/* Embed it zeroed, set `timer.fire`, and stop its timer before freeing it. */
struct deadline {
    struct timer timer;
    struct peer *const *client; /* Where its owner keeps the client's latest connection. */
};

void deadline_start(struct clock *clock, struct deadline *deadline, struct peer *const *client,
                    int64_t delay_ms);
/* For one whose consequence the disk had no room for. It never fires again within a skip. */
void deadline_retry_later(struct clock *clock, struct deadline *deadline);

/* The same for many clients at once. It fires first for the absent ones. */
struct shared_deadline {
    struct timer timer;
    int64_t skipped_ms; /* The clock's total, as far as the timer allows for it. */
};

void shared_deadline_start(struct clock *clock, struct shared_deadline *deadline, int64_t delay_ms);
/* How much longer than the timer this client has. */
int64_t shared_deadline_extra_ms(const struct clock *clock, const struct shared_deadline *deadline,
                                 const struct peer *client);
/* Once it has fired, starts it again for those who have longer. */
void shared_deadline_extend(struct clock *clock, struct shared_deadline *deadline);

/* clock_skip(), with present clients keeping the time that they have left. */
void deadlines_skip(struct clock *clock, int64_t ms);
