#include "broker/group/consumer/re2_syntax.h"

#include <ctype.h>

#include "protocol/codec/schema.h"

enum {
    END = -1,
    MOST_REPEATS = 1000,
    MOST_NESTING = 200,
    LAST_CODE_POINT = 0x10FFFF,
};

static const char BAD_ESCAPE[] = "invalid escape sequence";
static const char BAD_RANGE[] = "invalid character class range";
static const char BAD_NAME[] = "invalid named capture";

struct rewriter {
    struct bytes pattern;
    size_t at;
    struct buffer *out;
    const char *fault;
    enum {
        AFTER_NOTHING,
        AFTER_ATOM,
        AFTER_REPEAT,
    } after;
    int depth;
    /* Of RE2's flags only this one matters, since a name is one line and must match whole. */
    bool ignores_case[MOST_NESTING + 1];
    struct bytes_array capture_names;
    struct arena arena;
};

static void fail(struct rewriter *r, const char *fault)
{
    if (r->fault == NULL)
        r->fault = fault;
    r->at = r->pattern.size;
}

static int peek(const struct rewriter *r, size_t ahead)
{
    return r->at + ahead < r->pattern.size ? (uint8_t)r->pattern.data[r->at + ahead] : END;
}

static bool is_one_of(int character, const char *set)
{
    return character > 0 && character < 0x80 && strchr(set, character) != NULL;
}

static bool take(struct rewriter *r, const char *text)
{
    size_t size = strlen(text);
    if (r->pattern.size - r->at < size || memcmp(r->pattern.data + r->at, text, size) != 0)
        return false;
    r->at += size;
    return true;
}

/* Steps past `closer` and returns what came before it, or null if it never comes. */
static struct bytes take_until(struct rewriter *r, const char *closer)
{
    const char *start = r->pattern.data + r->at;
    const char *end = memmem(start, r->pattern.size - r->at, closer, strlen(closer));
    if (end == NULL)
        return NULL_BYTES;
    r->at += end - start + strlen(closer);
    return (struct bytes){start, end - start};
}

static bool is_word(struct bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if (!isalnum((uint8_t)text.data[i]) && text.data[i] != '_')
            return false;
    return text.size > 0;
}

/* Stops counting once past any value that a pattern may use. */
static int32_t take_number(struct rewriter *r, int base, size_t most_digits, size_t *digits)
{
    int32_t value = 0;
    for (*digits = 0; *digits < most_digits && isxdigit(peek(r, 0)); ++*digits, r->at++) {
        int digit = isdigit(peek(r, 0)) ? peek(r, 0) - '0' : tolower(peek(r, 0)) - 'a' + 10;
        if (digit >= base)
            break;
        value = MIN(value * base + digit, LAST_CODE_POINT + 1);
    }
    return value;
}

static int32_t take_hex_escape(struct rewriter *r)
{
    size_t digits;
    bool braced = take(r, "{");
    int32_t value = take_number(r, 16, braced ? SIZE_MAX : 2, &digits);
    if (braced ? digits == 0 || value > LAST_CODE_POINT || !take(r, "}") : digits != 2)
        fail(r, BAD_ESCAPE);
    return value;
}

static int32_t take_character(struct rewriter *r)
{
    static const char controls[] = "afnrtv";
    size_t digits;

    if (!take(r, "\\"))
        return bytes_next_code_point(r->pattern, &r->at);
    int next = peek(r, 0);
    /* A lone digit other than 0 would be a back reference. */
    if (next == '0' || (is_one_of(next, "1234567") && is_one_of(peek(r, 1), "01234567")))
        return take_number(r, 8, 3, &digits);
    if (take(r, "x"))
        return take_hex_escape(r);
    if (is_one_of(next, controls)) {
        r->at++;
        return "\a\f\n\r\t\v"[strchr(controls, next) - controls];
    }
    if (next != END && !isalnum(next))
        return bytes_next_code_point(r->pattern, &r->at);
    fail(r, next == END ? "trailing backslash at end of expression" : BAD_ESCAPE);
    return 0;
}

static void put_character(struct rewriter *r, int32_t character)
{
    /* PCRE2 refuses surrogates. No topic name holds one, or the last character before them. */
    if (character < 0 || (character >= 0xD800 && character <= 0xDFFF))
        character = 0xD7FF;
    buffer_printf(r->out, "\\x{%x}", (unsigned)character);
}

static void rewrite_unicode_class(struct rewriter *r, bool negated)
{
    struct bytes name = {r->pattern.data + r->at, peek(r, 0) != END};

    if (take(r, "{")) {
        negated ^= take(r, "^");
        name = take_until(r, "}");
    } else {
        r->at += name.size;
    }
    if (!is_word(name) || !isupper((uint8_t)name.data[0]))
        fail(r, BAD_RANGE);
    if (r->ignores_case[r->depth] &&
        (bytes_equal(name, BYTES("Lu")) || bytes_equal(name, BYTES("Ll"))))
        name = BYTES("L");
    bool is_script = name.size > 2 && !bytes_equal(name, BYTES("Any"));
    buffer_printf(r->out, "\\%c{%s%.*s}", negated ? 'P' : 'p', is_script ? "sc=" : "",
                  BYTES_ARGS(name));
}

/* Such as \d or \pL. Returns false if something else comes next. */
static bool rewrite_class_escape(struct rewriter *r)
{
    int letter = peek(r, 1);

    if (peek(r, 0) != '\\' || !is_one_of(letter, "dDsSwWpP"))
        return false;
    r->at += 2;
    if (letter == 'p' || letter == 'P')
        rewrite_unicode_class(r, letter == 'P');
    else
        buffer_printf(r->out, "\\%c", letter);
    return true;
}

/* Such as [:alpha:], whose names PCRE2 checks. Returns false if something else comes next. */
static bool rewrite_named_class(struct rewriter *r)
{
    size_t start = r->at;

    if (take(r, "[:")) {
        bool negated = take(r, "^");
        struct bytes name = take_until(r, ":]");
        if (!bytes_is_null(name)) {
            if (!is_word(name))
                fail(r, BAD_RANGE);
            buffer_printf(r->out, "[:%s%.*s:]", negated ? "^" : "", BYTES_ARGS(name));
            return true;
        }
    }
    r->at = start;
    return false;
}

static void rewrite_range(struct rewriter *r)
{
    int32_t low = take_character(r);

    put_character(r, low);
    if (peek(r, 0) != '-' || peek(r, 1) == ']' || peek(r, 1) == END)
        return;
    r->at++;
    int32_t high = take_character(r);
    if (high < low)
        fail(r, BAD_RANGE);
    buffer_printf(r->out, "-");
    put_character(r, high);
}

static void rewrite_bracket(struct rewriter *r)
{
    buffer_printf(r->out, "[%s", take(r, "^") ? "^" : "");
    do {
        if (peek(r, 0) == END) {
            fail(r, "missing closing ]");
            return;
        }
        if (!rewrite_named_class(r) && !rewrite_class_escape(r))
            rewrite_range(r);
    } while (!take(r, "]"));
    buffer_printf(r->out, "]");
}

/* PCRE2 repeats an anchor only inside a group. */
static bool rewrite_anchor(struct rewriter *r)
{
    static const char *const anchors[] = {"^", "$", "\\A", "\\z", "\\b", "\\B"};

    for (size_t i = 0; i < COUNT_OF(anchors); i++) {
        if (take(r, anchors[i])) {
            buffer_printf(r->out, "(?:%s)", anchors[i]);
            return true;
        }
    }
    return false;
}

static void rewrite_atom(struct rewriter *r, bool quoted)
{
    bool ignores_case = r->ignores_case[r->depth];

    /* RE2/J takes a stray brace as a character, but lets nothing repeat it. */
    r->after = !quoted && peek(r, 0) == '{' ? AFTER_REPEAT : AFTER_ATOM;
    if (ignores_case)
        buffer_printf(r->out, "(?i:");
    if (quoted)
        put_character(r, bytes_next_code_point(r->pattern, &r->at));
    else if (take(r, "["))
        rewrite_bracket(r);
    else if (take(r, "."))
        buffer_printf(r->out, ".");
    else if (!rewrite_anchor(r) && !rewrite_class_escape(r))
        put_character(r, take_character(r));
    if (ignores_case)
        buffer_printf(r->out, ")");
}

static void open_group(struct rewriter *r, bool ignores_case)
{
    if (r->depth == MOST_NESTING) {
        fail(r, "expression nests too deeply");
        return;
    }
    r->ignores_case[++r->depth] = ignores_case;
    buffer_printf(r->out, "(?:");
    r->after = AFTER_NOTHING;
}

static void open_named_group(struct rewriter *r)
{
    struct bytes name = take_until(r, ">");

    if (!is_word(name))
        fail(r, BAD_NAME);
    FOR_EACH (earlier, r->capture_names)
        if (bytes_equal(*earlier, name))
            fail(r, "duplicate capture group name");
    bytes_array_add(&r->arena, &r->capture_names, name);
    open_group(r, r->ignores_case[r->depth]);
}

/* Returns how many flags there were. */
static size_t take_flags(struct rewriter *r, bool value, bool *ignores_case)
{
    size_t start = r->at;
    for (; is_one_of(peek(r, 0), "imsU"); r->at++)
        if (peek(r, 0) == 'i')
            *ignores_case = value;
    return r->at - start;
}

static void rewrite_flags(struct rewriter *r)
{
    bool ignores_case = r->ignores_case[r->depth];

    take_flags(r, true, &ignores_case);
    bool complete = !take(r, "-") || take_flags(r, false, &ignores_case) > 0;
    if (complete && take(r, ":"))
        open_group(r, ignores_case);
    else if (complete && take(r, ")"))
        r->ignores_case[r->depth] = ignores_case;
    else
        fail(r, "invalid or unsupported Perl syntax");
}

static void close_group(struct rewriter *r)
{
    if (r->depth == 0) {
        fail(r, "regexp/syntax: internal error");
        return;
    }
    r->depth--;
    buffer_printf(r->out, ")");
    r->after = AFTER_ATOM;
}

/* Returns -1 unless a number without leading zeroes comes next. */
static int32_t take_count(struct rewriter *r)
{
    size_t digits;
    bool starts_with_zero = peek(r, 0) == '0';
    int32_t count = take_number(r, 10, SIZE_MAX, &digits);
    return digits == 0 || (starts_with_zero && digits > 1) ? -1 : count;
}

/* Takes {n}, {n,} or {n,m}. Any other brace is an ordinary character. */
static bool take_counted_repeat(struct rewriter *r)
{
    size_t start = r->at;
    int32_t least = take(r, "{") ? take_count(r) : -1;
    int32_t most = least >= 0 && take(r, ",") && peek(r, 0) != '}' ? take_count(r) : least;

    if (least < 0 || most < 0 || !take(r, "}")) {
        r->at = start;
        return false;
    }
    if (most < least || most > MOST_REPEATS)
        fail(r, "invalid repeat count");
    return true;
}

static bool rewrite_repeat(struct rewriter *r)
{
    size_t start = r->at;

    if (!take(r, "*") && !take(r, "+") && !take(r, "?") && !take_counted_repeat(r))
        return false;
    buffer_append(r->out, r->pattern.data + start, r->at - start);
    take(r, "?"); /* Laziness does not change whether a whole name matches. */
    if (r->after == AFTER_REPEAT)
        fail(r, "invalid nested repetition operator");
    if (r->after == AFTER_NOTHING)
        fail(r, "missing argument to repetition operator");
    r->after = AFTER_REPEAT;
    return true;
}

static void rewrite_next(struct rewriter *r)
{
    if (take(r, "(?P<") || take(r, "(?<")) {
        open_named_group(r);
    } else if (take(r, "(?")) {
        rewrite_flags(r);
    } else if (take(r, "(")) {
        open_group(r, r->ignores_case[r->depth]);
    } else if (take(r, ")")) {
        close_group(r);
    } else if (take(r, "|")) {
        buffer_printf(r->out, "|");
        r->after = AFTER_NOTHING;
    } else if (take(r, "\\Q")) {
        while (peek(r, 0) != END && !take(r, "\\E"))
            rewrite_atom(r, true);
    } else if (!rewrite_repeat(r)) {
        rewrite_atom(r, false);
    }
}

const char *re2_to_pcre(struct bytes pattern, struct buffer *out)
{
    struct rewriter r = {.pattern = pattern, .out = out};

    while (peek(&r, 0) != END)
        rewrite_next(&r);
    if (r.depth > 0)
        fail(&r, "missing closing )");
    arena_free(&r.arena);
    return r.fault;
}
