#include "broker/group/former_members.h"

#include <assert.h>

/* Ids end in a UUID, so this much of the end tells them apart. */
constexpr size_t KEY_SIZE = 36;

struct former_member {
    UT_hash_handle by_key;
    char key[KEY_SIZE];
};

static struct bytes key_of(struct bytes id)
{
    return id.size > KEY_SIZE ? (struct bytes){id.data + id.size - KEY_SIZE, KEY_SIZE} : id;
}

bool former_members_include(struct former_member *all, struct bytes member_id)
{
    struct former_member *found;
    MAP_FIND(by_key, all, key_of(member_id), found);
    return found != NULL;
}

static void keep_latest(struct former_member **all, unsigned count)
{
    while (HASH_CNT(by_key, *all) > count) {
        struct former_member *oldest = *all;
        assert(oldest->by_key.prev == NULL);
        HASH_DELETE(by_key, *all, oldest);
        free(oldest);
    }
}

void former_members_add_all(struct former_member **all, const struct groups *groups)
{
    FOR_EACH_GROUP (group, groups) {
        FOR_EACH_MEMBER (member, group) {
            if (former_members_include(*all, member->identity.id))
                continue;
            struct former_member *former = xmalloc(sizeof *former);
            struct bytes key = key_of(member->identity.id);
            memcpy(former->key, key.data, key.size);
            HASH_ADD(by_key, *all, key, key.size, former);
        }
    }
    keep_latest(all, (unsigned)groups->env->settings->max_group_members);
}

void former_members_free(struct former_member **all)
{
    keep_latest(all, 0);
}
