package procport.support;

import java.util.List;

/** A row value, which can be written as the server writes one. */
public interface Composite {

    /** In the order of the row's columns, with null for NULL. */
    List<Object> fields();
}
