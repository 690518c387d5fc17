#include "broker/group/consumer/char_class.h"

#include <ctype.h>

#include "protocol/support/words.h"

constexpr int ASCII_SIZE = 128;
/* The only characters whose other case is in ASCII. */
constexpr int LONG_S = 0x17F;
constexpr int KELVIN_SIGN = 0x212A;

/* The categories and scripts of RE2/J. */
static const char unicode_names[] =
    "C,Cc,Cf,Co,Cs,L,Ll,Lm,Lo,Lt,Lu,M,Mc,Me,Mn,N,Nd,Nl,No,P,Pc,Pd,Pe,Pf,Pi,Po,Ps,S,Sc,Sk,Sm,So,Z,"
    "Zl,Zp,Zs,Any,Arabic,Armenian,Avestan,Balinese,Bamum,Batak,Bengali,Bopomofo,Brahmi,Braille,"
    "Buginese,Buhid,Canadian_Aboriginal,Carian,Cham,Cherokee,Common,Coptic,Cuneiform,Cypriot,"
    "Cyrillic,Deseret,Devanagari,Egyptian_Hieroglyphs,Ethiopic,Georgian,Glagolitic,Gothic,Greek,"
    "Gujarati,Gurmukhi,Han,Hangul,Hanunoo,Hebrew,Hiragana,Imperial_Aramaic,Inherited,"
    "Inscriptional_Pahlavi,Inscriptional_Parthian,Javanese,Kaithi,Kannada,Katakana,Kayah_Li,"
    "Kharoshthi,Khmer,Lao,Latin,Lepcha,Limbu,Linear_B,Lisu,Lycian,Lydian,Malayalam,Mandaic,"
    "Meetei_Mayek,Mongolian,Myanmar,New_Tai_Lue,Nko,Ogham,Ol_Chiki,Old_Italic,Old_Persian,"
    "Old_South_Arabian,Old_Turkic,Oriya,Osmanya,Phags_Pa,Phoenician,Rejang,Runic,Samaritan,"
    "Saurashtra,Shavian,Sinhala,Sundanese,Syloti_Nagri,Syriac,Tagalog,Tagbanwa,Tai_Le,Tai_Tham,"
    "Tai_Viet,Tamil,Telugu,Thaana,Thai,Tibetan,Tifinagh,Ugaritic,Unknown,Vai,Yi";

bool char_is_word(int32_t character)
{
    return character >= 0 && character < ASCII_SIZE && (isalnum(character) || character == '_');
}

static int other_case(const struct char_class *class, int character)
{
    return class->ignores_case && isalpha(character) ? character ^ ('a' - 'A') : character;
}

static void include(struct char_class *class, int character)
{
    class->ascii[character / 64] |= UINT64_C(1) << character % 64;
}

static void include_both_cases(struct char_class *class, int character)
{
    include(class, character);
    include(class, other_case(class, character));
}

static void include_beyond_ascii(struct char_class *class, int32_t first, int32_t last,
                                 struct arena *arena)
{
    int32_array_add(arena, &class->ranges, first);
    int32_array_add(arena, &class->ranges, last);
}

void char_class_add_range(struct char_class *class, int32_t first, int32_t last,
                          struct arena *arena)
{
    for (int32_t each = MAX(first, 0); each <= MIN(last, ASCII_SIZE - 1); each++)
        include_both_cases(class, each);
    if (last < ASCII_SIZE)
        return;
    include_beyond_ascii(class, first, last, arena);
    class->needs_tables |= class->ignores_case;
    if (class->ignores_case && first <= LONG_S && last >= LONG_S)
        include_both_cases(class, 's');
    if (class->ignores_case && first <= KELVIN_SIGN && last >= KELVIN_SIGN)
        include_both_cases(class, 'k');
}

static int is_word(int character)
{
    return char_is_word(character);
}

static int is_perl_space(int character)
{
    return isspace(character) && character != '\v';
}

bool char_class_add_ascii(struct char_class *class, struct bytes name, bool negated,
                          struct arena *arena)
{
    static int (*const tests[])(int) = {isalnum,  isalpha, isascii, isblank,       iscntrl, isdigit,
                                        isgraph,  islower, isprint, ispunct,       isspace, isupper,
                                        isxdigit, is_word, isdigit, is_perl_space, is_word};
    int index = list_index_of(BYTES("alnum,alpha,ascii,blank,cntrl,digit,graph,lower,print,punct,"
                                    "space,upper,xdigit,word,d,s,w"),
                              name);
    if (index < 0)
        return false;
    for (int each = 0; each < ASCII_SIZE; each++)
        if ((tests[index](each) || tests[index](other_case(class, each))) != negated)
            include(class, each);
    if (negated)
        include_beyond_ascii(class, ASCII_SIZE, LAST_CODE_POINT, arena);
    return true;
}

static const char *category_of(int character)
{
    static const char *const marks[][2] = {{" ", "Zs"},   {"$", "Sc"},  {"+<=>|~", "Sm"},
                                           {"^`", "Sk"},  {"_", "Pc"},  {"-", "Pd"},
                                           {"([{", "Ps"}, {")]}", "Pe"}};
    if (iscntrl(character))
        return "Cc";
    if (isalnum(character))
        return isdigit(character) ? "Nd" : isupper(character) ? "Lu" : "Ll";
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strchr(marks[i][0], character) != NULL)
            return marks[i][1];
    return "Po";
}

static bool has_property(int character, struct bytes name)
{
    return bytes_starts_with(bytes_of(category_of(character)), name) ||
           bytes_equal(name, bytes_of(isalpha(character) ? "Latin" : "Common"));
}

bool char_class_add_unicode(struct char_class *class, struct bytes name, bool negated,
                            struct arena *arena)
{
    bool is_any = bytes_equal(name, BYTES("Any"));
    if (list_index_of(bytes_of(unicode_names), name) < 0)
        return false;
    for (int each = 0; each < ASCII_SIZE; each++) {
        /* RE2/J's table of the other cases of Ll has only these two. */
        bool folds = !bytes_equal(name, BYTES("Ll")) || each == 'K' || each == 'S';
        if ((is_any || has_property(each, name) ||
             (folds && has_property(other_case(class, each), name))) != negated)
            include(class, each);
    }
    if (is_any && !negated)
        include_beyond_ascii(class, ASCII_SIZE, LAST_CODE_POINT, arena);
    class->needs_tables |= !is_any;
    return true;
}

enum membership char_class_test(const struct char_class *class, int32_t character)
{
    bool has = false;
    if (class->ignores_case && !class->needs_tables)
        character = character == LONG_S ? 's' : character == KELVIN_SIGN ? 'k' : character;
    if (character < ASCII_SIZE)
        return (class->ascii[character / 64] >> character % 64 & 1) != class->is_negated;
    for (int32_t i = 0; i < class->ranges.count; i += 2)
        has |= character >= class->ranges.items[i] && character <= class->ranges.items[i + 1];
    if (!has && class->needs_tables)
        return CLASS_CANNOT_TELL;
    return has != class->is_negated ? CLASS_INCLUDES : CLASS_EXCLUDES;
}
