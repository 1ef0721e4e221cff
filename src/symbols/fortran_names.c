#include <string.h>

#include "base/text.h"
#include "symbols/spellings.h"

/* Compilers write Fortran's names in lower case, which leaves capitals to mark the parts. */
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

struct fortran_name {
    GString *text;
    size_t module_length; /* Of its first part, if that is a module. */
    bool is_ambiguous;    /* Another symbol may stand for the same name. */
};

static bool add_part(struct fortran_name *name, const char *part, size_t length, bool is_module)
{
    if (length == 0 || !g_ascii_islower(*part) || strspn(part, NAME_LETTERS) < length)
        return false;
    if (name->text->len > 0)
        g_string_append(name->text, "::");
    else if (is_module)
        name->module_length = length;
    g_string_append_len(name->text, part, (gssize)length);
    return true;
}

/* For each derived type, gfortran writes procedures such as __copy_physics_Field. */
static void add_procedure(struct fortran_name *name, const char *procedure)
{
    const char *action = text_after(procedure, "__");
    const char *type = action ? action + strspn(action, NAME_LETTERS) : "";
    if (g_ascii_isupper(*type) && type[-1] == '_')
        g_string_append_printf(name->text, "::%c%s [%.*s]", g_ascii_tolower(*type), type + 1,
                               (int)strcspn(action, "_"), action);
    else
        g_string_append_printf(name->text, "::%s", procedure);
}

/* __physics_MOD_step; in a submodule, __physics.solver_MOD_step */
static bool read_gfortran(const char *stem, struct fortran_name *name)
{
    const char *mark = g_str_has_prefix(stem, "__") ? strstr(stem + 2, "_MOD_") : NULL;
    if (!mark)
        return false;
    size_t module_length = MIN((size_t)(mark - stem) - 2, strcspn(stem + 2, "."));
    if (!add_part(name, stem + 2, module_length, true))
        return false;
    name->is_ambiguous = stem[2 + module_length] == '.';
    add_procedure(name, mark + strlen("_MOD_"));
    return true;
}

/* _QMphysicsFstepPinner: M is a module, S a submodule, F a host and P the procedure. */
static bool read_flang(const char *stem, struct fortran_name *name)
{
    if (strcmp(stem, "_QQmain") == 0) {
        g_string_append(name->text, "MAIN__");
        return true;
    }
    if (!g_str_has_prefix(stem, "_Q"))
        return false;
    for (const char *tag = stem + 2; *tag && strchr("MSFP", *tag);) {
        size_t length = strspn(tag + 1, NAME_LETTERS);
        /* The main program is a host without a name. */
        bool is_shown = *tag != 'S' && (*tag != 'F' || length > 0);
        if (is_shown && !add_part(name, tag + 1, length, *tag == 'M'))
            return false;
        name->is_ambiguous |= *tag == 'S';
        if (*tag == 'P')
            return tag[1 + length] == '\0';
        tag += 1 + length;
    }
    return false;
}

/* step$physics_ */
static bool read_cray(const char *stem, struct fortran_name *name)
{
    const char *mark = strchr(stem, '$');
    return mark && g_str_has_suffix(mark, "_") &&
           add_part(name, mark + 1, strlen(mark) - 2, true) &&
           add_part(name, stem, (size_t)(mark - stem), false);
}

/* Intel's physics_mp_step_ and step_IP_inner_, and everybody's dgemm_ outside modules. */
static bool read_underscored(const char *stem, struct fortran_name *name)
{
    if (!g_str_has_suffix(stem, "_"))
        return false;
    const char *end = stem + strlen(stem) - 1;
    static const char *const marks[] = {"_mp_", "_IP_"};
    for (size_t level = 0; level < G_N_ELEMENTS(marks); level++) {
        const char *mark = memmem(stem, (size_t)(end - stem), marks[level], strlen(marks[level]));
        if (!mark)
            continue;
        /* In module_mp_thompson_mp_init_, either may end the module's name. */
        if (strstr(mark + 1, marks[level]))
            break;
        if (!add_part(name, stem, (size_t)(mark - stem), level == 0))
            return false;
        stem = mark + strlen(marks[level]);
    }
    name->is_ambiguous = name->text->len == 0;
    return add_part(name, stem, (size_t)(end - stem), false);
}

bool read_fortran_name(GStringChunk *texts, const char *stem, struct readable_name *readable)
{
    static bool (*const readers[])(const char *, struct fortran_name *) = {
        read_gfortran, read_flang, read_cray, read_underscored};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t reader = 0; reader < G_N_ELEMENTS(readers); reader++) {
        struct fortran_name name = {.text = g_string_truncate(text, 0)};
        if (!readers[reader](stem, &name))
            continue;
        readable->name = g_string_chunk_insert(texts, text->str);
        if (name.module_length > 0)
            readable->scope =
                g_string_chunk_insert_len(texts, text->str, (gssize)name.module_length);
        if (name.is_ambiguous)
            readable->identity = identity_with_text(0, stem);
        readable->is_fortran = true;
        return true;
    }
    return false;
}
