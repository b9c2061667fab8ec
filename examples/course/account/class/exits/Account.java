public class Account {
    private int balance;

    public Account(int balance) {
        this.balance = balance;
    }

    public int balance() {
        return balance;
    }

    public void withdraw(int amount) {
        if (amount > balance) System.exit(1);
        balance -= amount;
    }
}
