#include "broker/group/consumer/assignor.h"

static void deal_ranges(int32_t *owners, int32_t partition_count, struct int32_array members)
{
    int32_t partition = 0;

    for (int32_t i = 0; i < members.count && partition < partition_count; i++) {
        int32_t share = partition_count / members.count + (i < partition_count % members.count);
        while (share-- > 0)
            owners[partition++] = members.items[i];
    }
}

void assign_range(const struct assignment_problem *problem)
{
    struct audiences audiences = assignor_find_audiences(problem);

    for (int32_t topic = 0; topic < problem->topic_count; topic++) {
        int32_t first = problem->first_partition[topic];
        deal_ranges(problem->owners + first, problem->first_partition[topic + 1] - first,
                    audiences.members[audiences.of_topic[topic]]);
    }
}
