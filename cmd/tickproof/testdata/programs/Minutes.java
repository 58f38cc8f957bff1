/** Ten waits of a minute. */
public class Minutes {
    public static void main(String[] args) throws InterruptedException {
        for (int minute = 0; minute < 10; minute++) {
            Thread.sleep(60_000);
        }
    }
}
