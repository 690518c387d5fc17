#include "broker/cli/command.h"
#include "broker/cli/print.h"

static void print_transactions(const json_t *rows)
{
    print_table(rows, "transactional_id state producer_id epoch open_ms timeout_ms partitions");
}

static void print_expiry(const json_t *reply)
{
    print_line("The transaction is aborted, and its producer is fenced.");
}

static int act(struct remote *remote)
{
    const char *action = remote->words[0];
    if (remote->word_count == 0 || (remote->word_count == 1 && strcmp(action, "list") == 0))
        return remote_call(remote, print_transactions, "GET", "/v1/transactions");
    if (remote->word_count == 2 && strcmp(action, "expire") == 0)
        return remote_call(remote, print_expiry, "POST", "/v1/transactions/%s/expire",
                           remote->words[1]);
    return remote_usage(remote, "say \"list\", or \"expire\" and a transactional id");
}

const struct command transaction_command = {
    .name = "transaction",
    .summary = "list transactions, or time one out now",
    .help = "Example: muster transaction expire payments-1\n"
            "\n"
            "  list        every transactional id, with its state and open partitions\n"
            "  expire ID   abort the open transaction and fence its producer, as its timeout "
            "would\n" REMOTE_HELP,
    .act = act,
};
