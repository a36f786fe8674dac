// Finds a route's types in the generated file, from a method and a path as the page writes them.

import type { paths } from "./openapi.d.ts";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** "/runs/{run_id}" becomes ["", "runs", string], which `/runs/${id}` then fits. */
type Segments<P> = P extends `${infer First}/${infer Rest}` ? [Segment<First>, ...Segments<Rest>]
  : [Segment<P>];
type Segment<S> = S extends `{${string}}` ? string : S;

type Operation<M extends Method, P> = P extends `${infer Bare}?${string}` ? Operation<M, Bare> : {
  [Route in keyof paths]: Segments<P> extends Segments<Route>
    ? NonNullable<paths[Route][Lowercase<M>]>
    : never;
}[keyof paths];

/** The path `P` if the server has such a route, so that any other path is a type error. */
export type Path<M extends Method, P> = [Operation<M, P>] extends [never] ? never : P;

/** The JSON that a route answers with. */
export type Answer<M extends Method, P> = Operation<M, P> extends { responses: infer Responses }
  ? Responses[keyof Responses] extends { content: { "application/json": infer Json } } ? Json
  : undefined
  : never;

/** What a route takes as its body: JSON, a file, or nothing. */
export type Body<M extends Method, P> = Operation<M, P> extends { requestBody?: never } ? never
  : Operation<M, P> extends { requestBody?: { content: { "application/json": infer Json } } }
    ? Json & object
  : Blob;
