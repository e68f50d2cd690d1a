package procport.support;

import java.util.List;

/** Reads a composite value from the text in which the server sends it. */
public final class Composites {

    private Composites() {}

    /** The text of one field, counted from 0, of a composite that must have {@code count} of them. */
    public static String fieldOf(String literal, int index, int count) {
        List<String> fields = Literals.splitRow(literal);
        if (fields.size() != count) {
            throw new RoutineException("22P02", "malformed record literal: \"" + literal + "\"");
        }
        return fields.get(index);
    }
}
