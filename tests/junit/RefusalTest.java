package shop.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;

/** Put into a generated project, so that the guard is tried without a Maven run of its own. */
class RefusalTest extends RecordedTest {

    @Test
    void aDatabaseWithRowsIsLeftAsItIs(@Autowired TestDatabase database, @Autowired JdbcTemplate jdbc) {
        jdbc.update("INSERT INTO account (owner) VALUES ('precious')");
        try {
            List<String> given = List.of("DELETE FROM account");
            Exception refusal = assertThrows(IllegalStateException.class, () -> database.fill(List.of(), given));
            assertTrue(refusal.getMessage().contains("has some in account"));
            assertEquals(List.of("precious"), jdbc.queryForList("SELECT owner FROM account", String.class));
        } finally {
            jdbc.update("DELETE FROM account");
        }
    }
}
