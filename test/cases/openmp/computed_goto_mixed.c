/* A computed goto closes a region just when it leaves it, although it may also stay.
 * expect: region few 1
 * expect: region most 1
 * expect: region inner 3
 * expect: region after 1
 * expect: region nested 1
 * expect: depth 2 */
int main(void)
{
	void *program[] = {&&a, &&a, &&b, &&c, &&d, &&e, &&last}, **next = program;
	int steps = 0;
#pragma pomp inst begin(few)
a:
#pragma pomp inst begin(inner)
	steps++;
#pragma pomp inst end(inner)
	if (steps)
		goto **next++;
#pragma pomp inst end(few)
b:
#pragma pomp inst begin(most)
	goto *(steps++, *next++);
c:
	goto **next++;
d:
	goto **next++;
e:
	goto **next++;
	goto *(steps ? &&f : &&g);
f:
g:
#pragma pomp inst end(most)
last:
#pragma pomp inst begin(after)
#pragma pomp inst begin(nested)
#pragma pomp inst end(nested)
#pragma pomp inst end(after)
	return steps != 4;
}
