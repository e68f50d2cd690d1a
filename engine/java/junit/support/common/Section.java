package procport.testing;

import java.util.List;
import java.util.Map;

/** A mapping of a case file or of an outcome. What it lacks reads as empty. */
record Section(Map<String, ?> entries) {

    @SuppressWarnings("unchecked")
    static Section of(Object mapping) {
        return new Section(mapping == null ? Map.of() : (Map<String, ?>) mapping);
    }

    boolean has(String key) {
        return entries.containsKey(key);
    }

    Object get(String key) {
        return entries.get(key);
    }

    String text(String key) {
        return (String) get(key);
    }

    Section section(String key) {
        return of(get(key));
    }

    List<?> list(String key) {
        return get(key) == null ? List.of() : (List<?>) get(key);
    }

    List<String> texts(String key) {
        return list(key).stream().map(String.class::cast).toList();
    }

    List<Section> sections(String key) {
        return list(key).stream().map(Section::of).toList();
    }
}
