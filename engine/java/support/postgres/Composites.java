package procport.support;

import java.util.Collections;
import java.util.List;

/** Reads a composite value from the text in which the server sends it. */
public final class Composites {

    private Composites() {}

    /** The text of each field; all NULL for a NULL composite. */
    public static List<String> fieldsOf(String literal, int count) {
        List<String> fields = literal == null ? Collections.nCopies(count, null) : Literals.splitRow(literal);
        if (fields.size() != count) {
            throw new RoutineException("22P02", "malformed record literal: \"" + literal + "\"");
        }
        return fields;
    }
}
