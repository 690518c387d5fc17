#include "broker/group/consumer/re2_syntax.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    END = -1,
    UNBOUNDED = -1,
    NOWHERE = -1,
    MOST_REPEATS = 1000,
    LONGEST_PATTERN = 32767,
    MOST_STEPS = 500000, /* Counting those that a repeat moves. */
};

/* In the order of their letters, "imsU". Laziness does not change whether a whole name matches. */
enum {
    IGNORES_CASE = 1 << 0,
    HAS_LINES = 1 << 1,
    DOT_TAKES_NEWLINE = 1 << 2,
};

static const char BAD_ESCAPE[] = "invalid escape sequence";
static const char BAD_RANGE[] = "invalid character class range";
static const char TOO_LARGE[] = "expression too large";

/* A run of steps, and the fewest characters that it reads. */
struct run {
    int32_t start;
    int64_t length;
};

/* Parentheses that are open, or the whole pattern. */
struct level {
    unsigned flags;
    struct run whole;  /* As far as its finished branches go. */
    struct run branch; /* Without the atom. It starts with room for a fork to the next branch. */
    int32_t last_exit; /* The jump that ends a branch. Until the end, each names the one before. */
    struct level *outer;
};

struct parser {
    struct bytes pattern;
    size_t at;
    const char *fault;
    int32_t longest_name;
    struct arena *arena;
    struct re2_step_array steps;
    struct char_class_array classes;
    int32_t steps_made;
    struct level *level;
    struct run atom; /* What a repeat would apply to. */
    struct bytes_array capture_names;
};

/* Reading */

static void fail(struct parser *p, const char *fault)
{
    if (p->fault == NULL)
        p->fault = fault;
    p->at = p->pattern.size;
}

static int peek(const struct parser *p, size_t ahead)
{
    return p->at + ahead < p->pattern.size ? (uint8_t)p->pattern.data[p->at + ahead] : END;
}

static bool is_one_of(int character, const char *set)
{
    return character > 0 && character < 0x80 && strchr(set, character) != NULL;
}

static bool take(struct parser *p, const char *text)
{
    size_t size = strlen(text);
    if (p->pattern.size - p->at < size || memcmp(p->pattern.data + p->at, text, size) != 0)
        return false;
    p->at += size;
    return true;
}

/* Steps past `closer` and returns what came before it, or null if it never comes. */
static struct bytes take_until(struct parser *p, const char *closer)
{
    const char *start = p->pattern.data + p->at;
    const char *end = memmem(start, p->pattern.size - p->at, closer, strlen(closer));
    if (end == NULL)
        return NULL_BYTES;
    p->at += end - start + strlen(closer);
    return (struct bytes){start, end - start};
}

/* Stops counting once past any value that a pattern may use. */
static int32_t take_number(struct parser *p, int base, size_t most_digits, size_t *digits)
{
    int32_t value = 0;
    for (*digits = 0; *digits < most_digits && isxdigit(peek(p, 0)); ++*digits, p->at++) {
        int digit = isdigit(peek(p, 0)) ? peek(p, 0) - '0' : tolower(peek(p, 0)) - 'a' + 10;
        if (digit >= base)
            break;
        value = MIN(value * base + digit, LAST_CODE_POINT + 1);
    }
    return value;
}

static int32_t take_hex_escape(struct parser *p)
{
    size_t digits;
    bool braced = take(p, "{");
    int32_t value = take_number(p, 16, braced ? SIZE_MAX : 2, &digits);
    if (braced ? digits == 0 || value > LAST_CODE_POINT || !take(p, "}") : digits != 2)
        fail(p, BAD_ESCAPE);
    return value;
}

static int32_t take_character(struct parser *p)
{
    static const char controls[] = "afnrtv";
    size_t digits;

    if (!take(p, "\\"))
        return bytes_next_code_point(p->pattern, &p->at);
    int next = peek(p, 0);
    /* A lone digit other than 0 would be a back reference. */
    if (next == '0' || (is_one_of(next, "1234567") && is_one_of(peek(p, 1), "01234567")))
        return take_number(p, 8, 3, &digits);
    if (take(p, "x"))
        return take_hex_escape(p);
    if (is_one_of(next, controls)) {
        p->at++;
        return "\a\f\n\r\t\v"[strchr(controls, next) - controls];
    }
    if (next != END && !isalnum(next))
        return bytes_next_code_point(p->pattern, &p->at);
    fail(p, next == END ? "trailing backslash at end of expression" : BAD_ESCAPE);
    return 0;
}

/* Returns -1 unless a number without leading zeroes comes next. */
static int32_t take_count(struct parser *p)
{
    size_t digits;
    bool starts_with_zero = peek(p, 0) == '0';
    int32_t count = take_number(p, 10, SIZE_MAX, &digits);
    return digits == 0 || (starts_with_zero && digits > 1) ? -1 : count;
}

/* Steps */

static void emit(struct parser *p, int kind, int32_t operand)
{
    if (++p->steps_made > MOST_STEPS)
        fail(p, TOO_LARGE);
    re2_step_array_add(p->arena, &p->steps, (struct re2_step){kind, operand});
}

static void start_atom(struct parser *p, int32_t start, int64_t length)
{
    p->level->branch.length += p->atom.length;
    p->atom = (struct run){start, length};
}

static void start_branch(struct parser *p)
{
    p->level->branch = (struct run){p->steps.count};
    emit(p, RE2_JUMP, 1);
}

static void end_branch(struct parser *p)
{
    start_atom(p, NOWHERE, 0);
    p->level->whole.length = MIN(p->level->whole.length, p->level->branch.length);
}

static void add_branch(struct parser *p)
{
    int32_t fork = p->level->branch.start;
    end_branch(p);
    emit(p, RE2_JUMP, p->level->last_exit);
    p->level->last_exit = p->steps.count - 1;
    p->steps.items[fork] = (struct re2_step){RE2_FORK, p->steps.count - fork};
    start_branch(p);
}

static void open_level(struct parser *p, unsigned flags)
{
    struct level *level = arena_alloc(p->arena, sizeof *level);
    *level = (struct level){flags, {p->steps.count, INT64_MAX}, {}, NOWHERE, p->level};
    if (p->level != NULL)
        start_atom(p, NOWHERE, 0);
    p->level = level;
    start_branch(p);
}

static void close_level(struct parser *p)
{
    end_branch(p);
    for (int32_t exit = p->level->last_exit, earlier; exit != NOWHERE; exit = earlier) {
        earlier = p->steps.items[exit].operand;
        p->steps.items[exit].operand = p->steps.count - exit;
    }
    p->atom = p->level->whole;
    p->level = p->level->outer;
}

/* A count that no name could exceed is no bound, and one that none could reach matches nothing. */
static void repeat_atom(struct parser *p, int32_t least, int32_t most)
{
    int32_t size = p->steps.count - p->atom.start;
    struct re2_step *body = xcalloc((size_t)size + 1, sizeof *body);
    memcpy(body, p->steps.items + p->atom.start, (size_t)size * sizeof *body);
    p->steps.count = p->atom.start;

    if ((most + 1) * MAX(p->atom.length, 1) > p->longest_name)
        most = UNBOUNDED;
    least = MIN(least, p->longest_name + 1);
    p->atom.length = MIN(p->atom.length * least, p->longest_name + 1);
    int32_t copies = most == UNBOUNDED ? MAX(least, 1) : most;
    if (p->atom.length > p->longest_name) {
        emit(p, RE2_REQUIRE, 0);
        copies = most = 0;
    }
    for (int32_t copy = 0; copy < copies && p->fault == NULL; copy++) {
        if (copy >= least)
            emit(p, RE2_FORK, (copies - copy) * (size + 1) + (most == UNBOUNDED));
        for (int32_t i = 0; i < size; i++)
            emit(p, body[i].kind, body[i].operand);
    }
    if (most == UNBOUNDED)
        emit(p, RE2_FORK, -size);
    free(body);
}

/* Classes */

static void take_unicode_class(struct parser *p, struct char_class *class, bool negated)
{
    struct bytes name = {p->pattern.data + p->at, peek(p, 0) != END};

    if (take(p, "{")) {
        negated ^= take(p, "^");
        name = take_until(p, "}");
    } else {
        p->at += name.size;
    }
    if (!char_class_add_unicode(class, name, negated, p->arena))
        fail(p, BAD_RANGE);
}

/* Such as \d or \pL. Returns false if something else comes next. */
static bool take_class_escape(struct parser *p, struct char_class *class)
{
    int letter = peek(p, 1);

    if (peek(p, 0) != '\\' || !is_one_of(letter, "dDsSwWpP"))
        return false;
    p->at += 2;
    if (tolower(letter) != 'p')
        return char_class_add_ascii(class, (struct bytes){&(char){(char)tolower(letter)}, 1},
                                    isupper(letter), p->arena);
    take_unicode_class(p, class, isupper(letter));
    return true;
}

/* Such as [:alpha:]. Returns false if something else comes next. */
static bool take_named_class(struct parser *p, struct char_class *class)
{
    size_t start = p->at;

    if (take(p, "[:")) {
        bool negated = take(p, "^");
        struct bytes name = !negated && take(p, "]") ? BYTES("") : take_until(p, ":]");
        if (!bytes_is_null(name)) {
            if (name.size < 2 || !char_class_add_ascii(class, name, negated, p->arena))
                fail(p, BAD_RANGE);
            return true;
        }
    }
    p->at = start;
    return false;
}

static void take_bracket(struct parser *p, struct char_class *class)
{
    class->is_negated = take(p, "^");
    do {
        if (peek(p, 0) == END) {
            fail(p, "missing closing ]");
            return;
        }
        if (take_named_class(p, class) || take_class_escape(p, class))
            continue;
        int32_t first = take_character(p);
        bool is_range = peek(p, 1) != ']' && peek(p, 1) != END && take(p, "-");
        int32_t last = is_range ? take_character(p) : first;
        if (last < first)
            fail(p, BAD_RANGE);
        char_class_add_range(class, first, last, p->arena);
    } while (!take(p, "]"));
}

static void take_class(struct parser *p, bool is_quoted)
{
    struct char_class class = {.ignores_case = (p->level->flags & IGNORES_CASE) != 0};

    if (!is_quoted && take(p, "[")) {
        take_bracket(p, &class);
    } else if (!is_quoted && take(p, ".")) {
        class.is_negated = true;
        if ((p->level->flags & DOT_TAKES_NEWLINE) == 0)
            char_class_add_range(&class, '\n', '\n', p->arena);
    } else if (is_quoted || !take_class_escape(p, &class)) {
        int32_t only = is_quoted ? bytes_next_code_point(p->pattern, &p->at) : take_character(p);
        char_class_add_range(&class, only, only, p->arena);
    }
    start_atom(p, p->steps.count, 1);
    emit(p, RE2_READ, p->classes.count);
    char_class_array_add(p->arena, &p->classes, class);
}

/* The rest of the grammar */

static bool take_anchor(struct parser *p)
{
    bool has_lines = (p->level->flags & HAS_LINES) != 0;
    int32_t place = take(p, "^")     ? (has_lines ? AT_LINE_START : AT_TEXT_START)
                    : take(p, "$")   ? (has_lines ? AT_LINE_END : AT_TEXT_END)
                    : take(p, "\\A") ? AT_TEXT_START
                    : take(p, "\\z") ? AT_TEXT_END
                    : take(p, "\\b") ? AT_WORD_EDGE
                    : take(p, "\\B") ? AT_NO_WORD_EDGE
                                     : 0;
    if (place != 0) {
        start_atom(p, p->steps.count, 0);
        emit(p, RE2_REQUIRE, place);
    }
    return place != 0;
}

static void take_capture_name(struct parser *p)
{
    struct bytes name = take_until(p, ">");
    bool is_word = name.size > 0;

    for (size_t i = 0; i < name.size; i++)
        is_word &= char_is_word(name.data[i]);
    if (!is_word)
        fail(p, "invalid named capture");
    FOR_EACH (earlier, p->capture_names)
        if (bytes_equal(*earlier, name))
            fail(p, "duplicate capture group name");
    bytes_array_add(p->arena, &p->capture_names, name);
}

static unsigned take_flag_letters(struct parser *p)
{
    static const char letters[] = "imsU";
    unsigned flags = 0;
    for (; is_one_of(peek(p, 0), letters); p->at++)
        flags |= 1U << (strchr(letters, peek(p, 0)) - letters);
    return flags;
}

static void take_flags(struct parser *p)
{
    unsigned flags = p->level->flags | take_flag_letters(p);
    unsigned cleared = 0;
    bool is_complete = !take(p, "-") || (cleared = take_flag_letters(p)) != 0;

    if (is_complete && take(p, ":"))
        open_level(p, flags & ~cleared);
    else if (is_complete && take(p, ")"))
        p->level->flags = flags & ~cleared;
    else
        fail(p, "invalid or unsupported Perl syntax");
}

/* Takes {n}, {n,} or {n,m}. Any other brace is an ordinary character. */
static bool take_counts(struct parser *p, int32_t *least, int32_t *most)
{
    size_t start = p->at;
    *most = *least = take(p, "{") ? take_count(p) : -1;
    bool has_comma = *least >= 0 && take(p, ",");
    bool is_open = has_comma && peek(p, 0) == '}';

    if (has_comma && !is_open)
        *most = take_count(p);
    if (*most < 0 || !take(p, "}")) {
        p->at = start;
        return false;
    }
    if (*most < *least || *most > MOST_REPEATS)
        fail(p, "invalid repeat count");
    *most = is_open ? UNBOUNDED : *most;
    return true;
}

static bool take_repeat(struct parser *p, bool follows_repeat)
{
    int32_t least = peek(p, 0) == '+';
    int32_t most = peek(p, 0) == '?' ? 1 : UNBOUNDED;

    if (!take(p, "*") && !take(p, "+") && !take(p, "?") && !take_counts(p, &least, &most))
        return false;
    take(p, "?");
    if (follows_repeat)
        fail(p, "invalid nested repetition operator");
    if (p->atom.start == NOWHERE)
        fail(p, "missing argument to repetition operator");
    if (p->fault == NULL)
        repeat_atom(p, least, most);
    return true;
}

static void take_next(struct parser *p, bool follows_repeat)
{
    if (take(p, "(?P<") || take(p, "(?<")) {
        take_capture_name(p);
        open_level(p, p->level->flags);
    } else if (take(p, "(?")) {
        take_flags(p);
    } else if (take(p, "(")) {
        open_level(p, p->level->flags);
    } else if (take(p, ")")) {
        if (p->level->outer != NULL)
            close_level(p);
        else
            fail(p, "regexp/syntax: internal error");
    } else if (take(p, "|")) {
        add_branch(p);
    } else if (take(p, "\\Q")) {
        while (peek(p, 0) != END && !take(p, "\\E"))
            take_class(p, true);
    } else if (!take_repeat(p, follows_repeat) && !take_anchor(p)) {
        take_class(p, false);
    }
}

const char *re2_compile(struct bytes pattern, int32_t longest_name, struct arena *arena,
                        struct re2_program *program)
{
    struct parser p = {pattern, .longest_name = longest_name, .arena = arena, .atom = {NOWHERE}};

    if (pattern.size > LONGEST_PATTERN)
        return TOO_LARGE;
    open_level(&p, 0);
    for (bool follows_repeat = false; peek(&p, 0) != END;) {
        /* RE2/J takes a stray brace as a character, but lets nothing repeat it. */
        bool is_repeat = is_one_of(peek(&p, 0), "*+?{");
        take_next(&p, follows_repeat);
        follows_repeat = is_repeat;
    }
    if (p.level->outer != NULL)
        fail(&p, "missing closing )");
    close_level(&p);
    *program = (struct re2_program){p.steps, p.classes};
    return p.fault;
}
