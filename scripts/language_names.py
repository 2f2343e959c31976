"""Write the table of language names, from Unicode's CLDR as babel ships it.

python scripts/language_names.py > harness/concretext/tasks/language_names.tsv
"""

from babel import Locale, localedata
from babel.core import get_cldr_version, get_global

aliases = get_global("language_aliases")
print(f"# Made by scripts/language_names.py from CLDR {get_cldr_version()} (Unicode License v3).")
print("# English name, own name, then the language's codes.")
for code, english in sorted(Locale("en").languages.items()):
    if "_" not in code:
        own = Locale(code).languages.get(code, english) if localedata.exists(code) else english
        others = sorted(alias for alias, meaning in aliases.items() if meaning == code)
        print(english, own, code, *others, sep="\t")
