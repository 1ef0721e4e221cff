import java.util.stream.IntStream;

public class Words {
    public static void main(String[] arguments) {
        var words = IntStream.range(0, 1000000).parallel().mapToObj(n -> Integer.toString(n % 99991, 36));
        System.out.println(words.distinct().count());
        // The virtual machine finds a null pointer by its fault.
        try {
            System.out.println(System.getProperty("none").length());
        } catch (NullPointerException expected) {
            System.out.println("caught");
        }
    }
}
