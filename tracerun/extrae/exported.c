#include "tracerun/extrae/exported.h"

#include <string.h>

#include "settings/settings.h"
#include "tracerun/protocol/protocol.h"

static GVariantDict *read_exported(void)
{
	const char *text = g_getenv(TRACERUN_EXPORTED);
	g_autoptr(GVariant) exported = text ? g_variant_parse(G_VARIANT_TYPE_VARDICT, text, NULL, NULL, NULL) : NULL;
	return g_variant_dict_new(exported);
}

const char *exported_find(GVariantDict *exported, const char *name)
{
	const char *value = NULL;
	g_variant_dict_lookup(exported, name, "^&ay", &value);
	return value;
}

GVariantDict *exported_take_back(void)
{
	GVariantDict *exported = read_exported();
	g_unsetenv(TRACERUN_EXPORTED);
	for (const struct setting *setting = settings_table; setting->name; setting++) {
		const char *ours = exported_find(exported, setting->name), *now = g_getenv(setting->name);
		const char *rest = ours && now && g_str_has_prefix(now, ours) ? now + strlen(ours) : NULL;
		/* The user's changes to the sources follow Extrae's. */
		if (rest && *rest == ',' && setting->offset == offsetof(struct settings, record))
			g_setenv(setting->name, rest + 1, TRUE);
		else if (rest && !*rest)
			g_unsetenv(setting->name);
	}
	return exported;
}

void exported_remember(const char *name, const char *value)
{
	g_autoptr(GVariantDict) exported = read_exported();
	g_variant_dict_insert(exported, name, "^ay", value);
	g_autoptr(GVariant) all = g_variant_ref_sink(g_variant_dict_end(exported));
	g_autofree char *text = g_variant_print(all, FALSE);
	g_setenv(TRACERUN_EXPORTED, text, TRUE);
}
