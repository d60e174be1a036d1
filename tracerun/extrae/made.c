#include "tracerun/extrae/made.h"

#include <string.h>

#include "settings/settings.h"
#include "settings/tracerun.h"

static GVariantDict *read_made(void)
{
	const char *text = g_getenv(TRACERUN_MADE);
	g_autoptr(GVariant) made = text ? g_variant_parse(G_VARIANT_TYPE_VARDICT, text, NULL, NULL, NULL) : NULL;
	return g_variant_dict_new(made);
}

const char *made_find(GVariantDict *made, const char *name)
{
	const char *value = NULL;
	g_variant_dict_lookup(made, name, "^&ay", &value);
	return value;
}

GVariantDict *made_take_back(void)
{
	GVariantDict *made = read_made();
	g_unsetenv(TRACERUN_MADE);
	for (const struct setting *setting = settings_table; setting->name; setting++) {
		const char *ours = made_find(made, setting->name), *now = g_getenv(setting->name);
		const char *rest = ours && now && g_str_has_prefix(now, ours) ? now + strlen(ours) : NULL;
		/* The user's changes to the sources follow Extrae's. */
		if (rest && *rest == ',' && setting->offset == offsetof(struct settings, record))
			g_setenv(setting->name, rest + 1, TRUE);
		else if (rest && !*rest)
			g_unsetenv(setting->name);
	}
	return made;
}

void made_remember(const char *name, const char *value)
{
	g_autoptr(GVariantDict) made = read_made();
	g_variant_dict_insert(made, name, "^ay", value);
	g_autoptr(GVariant) all = g_variant_ref_sink(g_variant_dict_end(made));
	g_autofree char *text = g_variant_print(all, FALSE);
	g_setenv(TRACERUN_MADE, text, TRUE);
}
