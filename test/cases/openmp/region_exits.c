/* Every way out of a user region closes it once, wherever its directives stand.
 * flags: -std=gnu89 -Wall -Wextra -Wshadow -Werror
 * expect: region cases 3
 * expect: region skipped 1
 * expect: region alternative 2
 * expect: region unbraced 3
 * expect: region again 3
 * expect: region outer 1
 * expect: region inner 2
 * expect: region branches 1
 * expect: region across 1
 * expect: region hidden 0
 * expect: said ignored 0 */
static int choose(int key)
{
	switch (key) {
	case 0:
	case 1:
#pragma pomp inst begin(cases)
		if (key)
			break;
#pragma pomp inst end(cases)
		return 5;
	}
	if (key == 2)
		goto past;
	{
#pragma pomp inst begin(skipped)
		key++;
#pragma pomp inst end(skipped)
	past:
		key++;
	}
	return key;
}

static int alternative(int key)
{
#pragma pomp inst begin(alternative)
	if (key) {
#pragma pomp inst altend(alternative)
		return 1;
	}
#pragma pomp inst end(alternative)
	return 0;
}

static void start(void)
{
#pragma pomp inst begin(across)
}

static void stop(void)
{
#pragma pomp inst end(across)
}

int main(int argc, char **argv)
{
	int i, sum = choose(0) + choose(0) + choose(1) + choose(2) + alternative(0) + alternative(1);
	(void)argv;
	for (i = 0; i < 3; i++)
#pragma pomp inst begin(unbraced)
		sum++;
#pragma pomp inst end(unbraced)
	i = 0;
retry:
#pragma pomp inst begin(again)
	if (++i < 3)
		goto retry;
#pragma pomp inst end(again)
#pragma pomp inst begin(outer)
	for (i = 0;; i++) {
#pragma pomp inst begin(inner)
		sum += ({ if (i) goto out; 1; });
#pragma pomp inst end(inner)
	}
#pragma pomp inst end(outer)
out:
	if (argc == 1) {
#pragma pomp inst begin(branches)
	}
	if (argc == 1) {
#pragma pomp inst end(branches)
	}
	start();
	stop();
#pragma pomp noinstrument
#pragma pomp inst begin(hidden)
#pragma pomp inst end(hidden)
#pragma pomp instrument
	return sum != 21;
}
