package procport.support;

import java.util.Locale;
import java.util.Set;

/** The only names that dynamic SQL may take from outside. Add to them when the schema grows. */
final class SchemaNames {

    private static final Set<String> NAMES = Set.of(
            /* the schema's names */);

    private SchemaNames() {}

    static boolean contains(String name) {
        return NAMES.contains(name.toLowerCase(Locale.ROOT));
    }
}
