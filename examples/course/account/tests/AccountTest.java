import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

class AccountTest {
    private final Account account = new Account(100);

    @Test
    void withdraws() {
        account.withdraw(30);
        assertEquals(70, account.balance());
    }

    @Test
    @DisplayName("an overdraft is refused")
    void refusesAnOverdraft() {
        assertThrows(IllegalArgumentException.class, () -> account.withdraw(101));
    }
}
