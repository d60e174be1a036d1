import es.bsc.cepbatools.extrae.Wrapper;

/** usage: JavaEvents event|exception COUNT */
public class JavaEvents {
    static void fail() {
        throw new IllegalStateException();
    }

    public static void main(String[] arguments) {
        boolean throwing = arguments[0].equals("exception");
        int count = Integer.parseInt(arguments[1]), caught = 0;
        Wrapper.Init();
        long start = System.nanoTime();
        for (int i = 0; i < count; i++) {
            try {
                if (throwing) fail();
                Wrapper.Event(1000, i & 7);
            } catch (IllegalStateException expected) {
                caught++;
            }
        }
        System.out.println((System.nanoTime() - start) / count + " ns per step; caught " + caught);
    }
}
