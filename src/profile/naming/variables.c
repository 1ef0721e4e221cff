#include "profile/naming/variables.h"

#include "profile/naming/map_codec.h"
#include "profile/naming/store.h"

void profile_want_variables(struct profile *profile, uint32_t module)
{
    module_symbols_of(profile, module)->wants_variables = true;
}

const struct variable_table *profile_variables(const struct profile *profile, uint32_t module)
{
    struct module_symbols *symbols = module_symbols_of(profile, module);
    if (symbols->variables)
        return symbols->variables;
    g_autofree uint8_t *saved =
        symbols->packed_variables.full_size ? unpack(&symbols->packed_variables) : NULL;
    if (saved)
        symbols->variables =
            decode_variables(bytes_reader(saved, symbols->packed_variables.full_size));
    if (!symbols->variables) {
        const struct resolver *resolver = module_resolver(symbols, &profile->modules[module]);
        symbols->variables = variable_table_create(resolver ? resolver_binary(resolver) : NULL);
    }
    return symbols->variables;
}
